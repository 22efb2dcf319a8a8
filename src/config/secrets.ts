import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { pairsIn } from './pairs.js';
import type { Settings } from './schema.js';

// Any gateway's key counts as a provider's. Settings given as variables may hold keys too.
const PRIVATE_VARIABLE =
  /_API_KEY$|^ANTHROPIC_AUTH_TOKEN$|^OTEL_\w+_HEADERS$|^ARMATURE_(TOKEN$|SEAL_KEY$|.+__)/i;
const SECRET_NAME =
  /((api|access|secret|private|encryption|seal)[_-]?key|access_key_id|token|secret|password|authorization|cookie)$/i;
const PASSWORD_NAME = /(password|secret|passwd|passphrase|_pass|sql_pwd)$/i;
/** Such as STRIPE_KEY, GH_PAT or GITHUB_TOKEN_WORK. */
const NAMES_A_KEY = /(^|_)(KEY|TOKEN|SECRET|PASSWORD|PAT|JWT|AUTH)(_|$)/i;
/** Such as AUTH_DOMAIN, SSH_KEY_NAME or SONAR_PROJECT_KEY, whose values a user needs to see and commands need to use. */
const ABOUT_A_KEY =
  /PUBLI|_(NAME|USER(NAME)?|FILE|PATH|DIR|HOST|DOMAIN|ISSUER|AUDIENCE|ALGORITHM|(CLIENT|TENANT|KEY)_ID)$|(PROJECT|CACHE)_KEY$/i;
const AWS_KEYS = ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'];
/** Shorter values are placeholders such as "ollama", and hiding them would garble ordinary text. */
const SHORTEST_SECRET = 8;
/** What people give a server that asks for a key and checks none. */
const PLACEHOLDER = /^(anything|whatever|placeholder|localhost|lm-?studio|(not[-_])?(needed|required))$/i;
const URL_PASSWORD = /^\w[\w+]*:\/\/[^:/]*:([^/]+)@/;
/** A service may give its key's header any name, such as x-honeycomb-team. */
export const LOOKS_LIKE_A_KEY = /^(?=.*\d)([\w+=.-]{16,}|(base64:)?[A-Za-z0-9+/]{32,}=*)$/;
// Both are kept for the whole process, as its environment is.
const ownKeys = new Set<string>();
const withheldAssignments = new Set<string>();

export function isSecretName(name: unknown): boolean {
  return SECRET_NAME.test(String(name));
}

export function holdsSecrets(path: string): boolean {
  return /(^|\/)\.env(?!\.example$)(\.[^/]*)?$/i.test(path);
}

/** A development password often is, such as "postgres". */
export function isOrdinaryText(secret: string): boolean {
  return secret.length < SHORTEST_SECRET || /^[A-Za-z][a-z]{0,11}$/.test(secret);
}

/** The environment for a program that Armature starts: no provider keys, and none of Armature's tokens. */
export function childEnvironment(env: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  const isPrivate = (name: string, value: string): boolean =>
    PRIVATE_VARIABLE.test(name) ||
    withheldAssignments.has(`${name}=${value}`) ||
    [value.trim(), ...passwordsIn(value)].some((each) => ownKeys.has(each));
  return Object.fromEntries(Object.entries(env).filter(([name, value = '']) => !isPrivate(name, value)));
}

/** The settings can take a key from a variable of any name, so children are also kept from its value. */
export function withholdKeys(settings: Settings, env: NodeJS.ProcessEnv): void {
  const { models, embeddings, search, server, store, telemetry } = settings;
  for (const key of secretsIn({ models, embeddings, search, server, store, telemetry })) ownKeys.add(key);
  if (store.type === 'dynamodb') withholdVariables(env, AWS_KEYS);
}

export function withholdVariables(env: NodeJS.ProcessEnv, names: string[]): void {
  for (const name of names) withheldAssignments.add(`${name}=${env[name]}`);
}

/** What to hide from tool output. Longest first, so that hiding one never leaves the rest of another. */
export function secretValues(settings: Settings, env: NodeJS.ProcessEnv): string[] {
  const collectors = [env.OTEL_EXPORTER_OTLP_HEADERS, env.OTEL_EXPORTER_OTLP_TRACES_HEADERS].map((list) => ({
    headers: pairsIn(list),
  }));
  return [...new Set(secretsIn({ settings, env, collectors }))].sort((a, b) => b.length - a.length);
}

function secretsIn(data: object, section = ''): string[] {
  return Object.entries(data).flatMap(([name, value]: [string, unknown]) => {
    if (typeof value === 'object' && value) return secretsIn(value, name);
    if (typeof value !== 'string') return [];
    const bare = value.trim().replace(/^(Bearer|Basic) +/i, '');
    const namesKey = section === 'env' && NAMES_A_KEY.test(name) && !ABOUT_A_KEY.test(name);
    const mayBeKey = section === 'headers' || namesKey;
    const isPassword = PASSWORD_NAME.test(name);
    const isKey = isPassword || isSecretName(name) || (mayBeKey && LOOKS_LIKE_A_KEY.test(bare));
    if (isKey && isPlace(name, bare)) return passwordsIn(bare);
    if (isKey && !isPassword) return bare.length < SHORTEST_SECRET || PLACEHOLDER.test(bare) ? [] : bare;
    return (isKey ? [bare] : passwordsIn(value)).filter((secret) => !isOrdinaryText(secret));
  });
}

/** The file that holds a secret, or where nginx's PROXY_PASS points. */
function isPlace(name: string, value: string): boolean {
  return (isAbsolute(value) && existsSync(value)) || (/_pass$/i.test(name) && /^https?:\/\//.test(value));
}

/** That of an address, as it is written there and as it is sent. */
export function passwordsIn(address: string): string[] {
  const written = URL_PASSWORD.exec(address)?.[1];
  return written ? [written, percentDecoded(written)] : [];
}
