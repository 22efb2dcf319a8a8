import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { armatureHome } from './paths.js';
import { replaceFile } from './replace-file.js';

const VERSION = 1;
/** Stands for the programs installed in a project. They change with every install, so it is the folder that is trusted. */
export const INSTALLED_CODE = '.';
const LARGEST_FILE = 8 * 1024 * 1024;

type Env = NodeJS.ProcessEnv;

/** By path from the project's root. */
export type Digests = Record<string, string>;

/**
 * Whether the user has trusted this file of a project exactly as it is now. `path` is absolute or from `root`.
 * Pass the `content` that was read, so that what is judged is what will be used.
 */
export function isTrusted(
  root: string,
  path: string,
  { content, env }: { content?: string; env?: Env } = {},
): boolean {
  const key = relative(root, resolve(root, path)) || INSTALLED_CODE;
  const trusted = trustedIn(root, env)[key];
  return (
    trusted !== undefined && trusted === (content === undefined ? digestAt(root, key) : digestOf(content))
  );
}

/** Kept in the user's home, where no project can write it. A record that cannot be read trusts nothing. */
export function trustedIn(root: string, env?: Env): Digests {
  try {
    const { version, digests } = JSON.parse(readFileSync(recordOf(root, env), 'utf8'));
    return version === VERSION ? { ...digests } : {};
  } catch {
    return {};
  }
}

export function grantTrust(root: string, added: Digests, env?: Env): void {
  const file = recordOf(root, env);
  const digests = { ...trustedIn(root, env), ...added };
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, JSON.stringify({ version: VERSION, root, digests }), 0o600);
}

export function trustInstalledCode(root: string, env?: Env): void {
  if (!isTrusted(root, INSTALLED_CODE, { env })) grantTrust(root, { [INSTALLED_CODE]: folderId(root) }, env);
}

export function revokeTrust(root: string, env?: Env): void {
  rmSync(recordOf(root, env), { force: true });
}

/** Nothing, for what is not a file that could be read and so trusted. */
export function digestAt(root: string, path: string): string | undefined {
  if (path === INSTALLED_CODE) return folderId(root);
  try {
    const stats = statSync(join(root, path));
    return stats.isFile() && stats.size <= LARGEST_FILE
      ? digestOf(readFileSync(join(root, path)))
      : undefined;
  } catch {
    return undefined;
  }
}

/** Without a byte order mark, which some readers drop and others keep. */
export function digestOf(content: string | Buffer): string {
  const bytes = Buffer.from(content);
  return hash('sha256', bytes.subarray(bytes.toString('utf8', 0, 3) === '\uFEFF' ? 3 : 0));
}

/** Another clone at the same path is another folder. */
function folderId(root: string): string {
  const { ino, birthtimeMs } = statSync(root);
  return `${ino}@${birthtimeMs}`;
}

function recordOf(root: string, env: Env | undefined): string {
  return join(armatureHome(env), 'trust', `${hash('sha256', realpathSync(root)).slice(0, 32)}.json`);
}
