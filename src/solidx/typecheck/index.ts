import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { slashed } from '../../config/paths.js';
import { messageOf } from '../../runtime/errors.js';
import type { FileChange } from '../changeset/types.js';
import type { CompileError } from './job.js';
import { CheckerThread } from './thread.js';

const PACKAGES = ['solid-api', 'solid-ui'];
/** What `nest build` and Vite's template compile with come before the editor's file. */
const CONFIG_FILES = ['tsconfig.build.json', 'tsconfig.app.json', 'tsconfig.json'];
const COMPILED = /\.[cm]?[jt]sx?$|\/tsconfig[^/]*\.json$/;
const FIRST_VERSION_WITHOUT_API = 7;

const threads = new Map<string, CheckerThread>();

export interface TypeCheck {
  /** Only those that the change adds. Paths are from the project's root. */
  errors: CompileError[];
  /** What was checked and what was not, in words. */
  notes: string[];
}

/** Compiles the project as it would be after the change, with its own TypeScript. Nothing is written. */
export async function typeCheck(root: string, files: FileChange[], signal: AbortSignal): Promise<TypeCheck> {
  const real = realpathSync.native(root);
  const checks = await Promise.all(
    PACKAGES.filter((name) => files.some(({ path }) => compiles(name, path))).map((name) =>
      checkPackage(real, name, files, signal),
    ),
  );
  return { errors: checks.flatMap(({ errors }) => errors), notes: checks.flatMap(({ notes }) => notes) };
}

/** Starts on the package that holds `path`, so that most of the first check is done before it is asked for. */
export function warmTypeCheck(root: string, path: string): void {
  const name = PACKAGES.find((candidate) => compiles(candidate, path));
  try {
    if (name) threadFor(realpathSync.native(root), name, (fresh) => fresh.warmUp());
  } catch {
    // The check itself says why it cannot run.
  }
}

function compiles(name: string, path: string): boolean {
  return path.startsWith(`${name}/`) && COMPILED.test(path);
}

async function checkPackage(
  root: string,
  name: string,
  files: FileChange[],
  signal: AbortSignal,
): Promise<TypeCheck> {
  const overlay = new Map(files.map(({ path, after }) => [slashed(join(root, path)), after]));
  const fromRoot = (file: string): string => slashed(relative(root, file));
  try {
    const { added, leftOut } = await threadFor(root, name).check(overlay, signal);
    const skipped = leftOut.map(fromRoot).filter((path) => compiles(name, path));
    return {
      errors: added.map((error) => (error.file ? { ...error, file: fromRoot(error.file) } : error)),
      notes: [
        `${name} type-checks with no new error.`,
        ...skipped.map((path) => `${path} was not type-checked: the tsconfig leaves it out.`),
      ],
    };
  } catch (error) {
    signal.throwIfAborted();
    return { errors: [], notes: [`${name} was not type-checked: ${messageOf(error)}.`] };
  }
}

function threadFor(root: string, name: string, onStart?: (thread: CheckerThread) => void): CheckerThread {
  const folder = join(root, name);
  const installed = [folder, root]
    .map((place) => join(place, 'node_modules'))
    .find((place) => existsSync(join(place, 'typescript/package.json')));
  if (!installed) throw new Error('TypeScript is not installed there');
  const compilerDir = join(installed, 'typescript');
  const { version } = JSON.parse(readFileSync(join(compilerDir, 'package.json'), 'utf8')) as {
    version: string;
  };
  if (Number.parseInt(version, 10) >= FIRST_VERSION_WITHOUT_API)
    throw new Error(`TypeScript ${version} cannot be driven in memory`);
  const configFile = CONFIG_FILES.map((file) => join(folder, file)).find((file) => existsSync(file));
  if (!configFile) throw new Error('it has no tsconfig.json');

  const installedAt = ['.', '.package-lock.json'].map(
    (file) => statSync(join(installed, file), { throwIfNoEntry: false })?.mtimeMs,
  );
  const stamp = [configFile, version, ...installedAt].join();
  const warm = threads.get(folder);
  if (warm && !warm.ended && warm.stamp === stamp) return warm;
  warm?.end();
  const thread = new CheckerThread({ compilerDir, configFile: slashed(configFile) }, stamp);
  threads.set(folder, thread);
  onStart?.(thread);
  return thread;
}
