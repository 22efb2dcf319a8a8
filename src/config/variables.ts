import { providerOf } from './models.js';
import { dotted, type Finding, type Path } from './problems.js';
import { providerNamed } from './providers.js';
import { isSecretName } from './secrets.js';
import { YamlText } from './yaml.js';

export type Data = Record<PropertyKey, unknown>;

export interface Override {
  variable: string;
  path: Path;
  value: unknown;
}

const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
const DEFAULT_NAME = ['models', 'default', 'name'];
/** solidx-agent's variables. Armature's own prevail. */
const SOLIDX_VARIABLES: Record<string, Path> = {
  MSWEA_MODEL_NAME: DEFAULT_NAME,
  SOLIDX_AGENT_STEP_LIMIT: ['agent', 'step_limit'],
  SOLIDX_AGENT_COST_LIMIT: ['agent', 'cost_limit'],
  SOLIDX_SERVER_HOST: ['server', 'host'],
  SOLIDX_SERVER_PORT: ['server', 'port'],
  SOLIDX_SESSION_TIMEOUT: ['server', 'session_timeout'],
  SOLIDX_MAX_SESSIONS: ['server', 'max_sessions'],
  SOLIDX_MCP_REQUIRED_PERMISSION: ['mcp', 'remote', 'required_permission'],
  SOLIDX_MCP_CACHE_TTL: ['mcp', 'remote', 'cache_ttl'],
  SOLIDX_MCP_STDIO_REVALIDATE_SECONDS: ['mcp', 'remote', 'stdio_revalidate_seconds'],
  SOLIDX_MCP_AUDIT_ENABLED: ['mcp', 'audit', 'enabled'],
  SOLIDX_MCP_AUDIT_MAX_PAYLOAD_CHARS: ['mcp', 'audit', 'max_payload_chars'],
};

export function isData(value: unknown): value is Data {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function referencedVariables(text: string): string[] {
  return [...text.replace(/^[ \t]*#.*/gm, '').matchAll(REFERENCE)].map(([, , name]) => name as string);
}

/** Fills in references after parsing, so that no variable's value is ever read as YAML. */
export function expand(
  value: unknown,
  env: NodeJS.ProcessEnv,
  findings: Finding[],
  path: Path = [],
): unknown {
  if (Array.isArray(value)) return value.map((item, index) => expand(item, env, findings, [...path, index]));
  if (isData(value)) {
    // A section whose lines are all commented out is null. In a rule, dropping a blank would widen it.
    const entries = Object.entries(value).filter(
      ([, item]) => item !== null || typeof path.at(-1) === 'number',
    );
    return Object.fromEntries(
      entries.map(([key, item]) => [key, expand(item, env, findings, [...path, key])]),
    );
  }
  if (typeof value !== 'string' || path[0] === 'agent_prompts') return value;
  return value.replace(REFERENCE, (reference, escaped: string, name: string, fallback?: string) => {
    if (escaped) return reference.slice(1);
    const found = env[name] || (fallback ?? env[name]);
    if (found === undefined && !isSecretName(path.at(-1))) {
      const message = `${dotted(path)} needs the variable ${name}, which is not set. Set it, or write \${${name}:-default}.`;
      findings.push({ severity: 'error', path, message });
    }
    return found ?? '';
  });
}

/** ARMATURE_AGENT__MODE sets `agent.mode`. A list or a section is written as on one line of YAML. */
export function overridesIn(env: NodeJS.ProcessEnv): Override[] {
  const named = Object.entries(env).flatMap(([variable, text]) => {
    if (!text || !/^ARMATURE_[A-Z]\w*__\w+$/.test(variable)) return [];
    const path = variable.slice('ARMATURE_'.length).toLowerCase().split('__');
    return [{ variable, path, value: path[0] === 'agent_prompts' ? text : structured(text) }];
  });
  // Sorted, so that a whole section is set before any single value inside it.
  named.sort((a, b) => a.path.length - b.path.length);
  const inherited = Object.entries(SOLIDX_VARIABLES).flatMap(([variable, path]) =>
    env[variable] ? [{ variable, path, value: env[variable] }] : [],
  );
  return [...inherited, ...named];
}

export function applyOverrides(data: Data, overrides: Override[]): void {
  // A change of provider goes first, as it discards what the file says about the old one.
  for (const { path, value } of overrides) {
    if (path[0] === 'models' && typeof value === 'string')
      switchProvider(parentOf(data, path), path.at(-1), value);
  }
  for (const { path, value } of overrides) parentOf(data, path)[path.at(-1) as PropertyKey] = value;
}

/** The object that holds `path`, made if need be. */
export function parentOf(data: Data, path: Path): Data {
  let parent = data;
  for (const key of path.slice(0, -1)) {
    if (!Object.hasOwn(parent, key) || typeof parent[key] !== 'object' || !parent[key]) parent[key] = {};
    parent = parent[key] as Data;
  }
  return parent;
}

function switchProvider(model: Data, key: PropertyKey | undefined, value: string): void {
  const base = {
    provider: providerNamed(String(model.provider)),
    name: String(model.name),
    base_url: model.base_url ? String(model.base_url) : undefined,
  };
  const before = providerOf(base);
  const change = {
    provider: key === 'provider' ? providerNamed(value) : undefined,
    name: key === 'name' ? value : undefined,
  };
  if (!before || before === providerOf(change, { ...base, provider: before })) return;
  for (const name of Object.keys(model)) if (name !== 'timeout') delete model[name];
}

function structured(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? new YamlText(text).data() : text;
  } catch {
    // As text it fails the schema, whose message says what belongs there.
    return text;
  }
}
