import type { Settings } from './schema.js';

// Any gateway's key counts as a provider's. Settings given as variables may hold keys too.
const PRIVATE_VARIABLE = /_API_KEY$|^ANTHROPIC_AUTH_TOKEN$|^OTEL_\w+_HEADERS$|^ARMATURE_(TOKEN$|.+__)/i;
const SECRET_NAME = /(api[_-]?key|access[_-]?key|token|secret|password|authorization)$/i;
/** Shorter values are placeholders such as "ollama", and hiding them would garble ordinary text. */
const SHORTEST_SECRET = 8;
const URL_PASSWORD = /^\w[\w+]*:\/\/[^:/]*:([^/]+)@/;
/** Kept for the whole process, as its environment is. */
const ownKeys = new Set<string>();

export function isSecretName(name: unknown): boolean {
  return SECRET_NAME.test(String(name));
}

export function holdsSecrets(path: string): boolean {
  return /(^|\/)\.env(?!\.example$)(\.[^/]*)?$/i.test(path);
}

/** The environment for a program that Armature starts: no provider keys, and none of Armature's tokens. */
export function childEnvironment(env: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value = '']) => !PRIVATE_VARIABLE.test(name) && !ownKeys.has(value.trim()),
    ),
  );
}

/** The settings can take a key from a variable of any name, so children are also kept from its value. */
export function withholdKeys({ models, embeddings, search, server, telemetry }: Settings): void {
  for (const key of secretsIn({ models, embeddings, search, server, telemetry }))
    if (key.length >= SHORTEST_SECRET) ownKeys.add(key);
}

/** What to hide from tool output. Longest first, so that hiding one never leaves the rest of another. */
export function secretValues(settings: Settings, env: NodeJS.ProcessEnv): string[] {
  const variables = Object.entries(env).filter(
    ([name, value]) => !(/password$/i.test(name) && isCommonWord(value ?? '')),
  );
  const values = [...secretsIn(settings), ...secretsIn(Object.fromEntries(variables))];
  return [...new Set(values)]
    .filter((value) => value.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
}

function secretsIn(data: object): string[] {
  return Object.entries(data).flatMap(([name, value]: [string, unknown]) => {
    if (typeof value === 'object' && value) return secretsIn(value);
    if (typeof value !== 'string') return [];
    if (isSecretName(name)) return value.trim().replace(/^(Bearer|Basic) +/i, '');
    const password = URL_PASSWORD.exec(value)?.[1] ?? '';
    return isCommonWord(password) ? [] : password;
  });
}

/** A development database's password often is one, such as "postgres". */
function isCommonWord(password: string): boolean {
  return /^[a-z]*$/.test(password);
}
