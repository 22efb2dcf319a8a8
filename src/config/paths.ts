import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import nodePath, { dirname, join, resolve } from 'node:path';

// The package names itself, so this holds in the sources and in the bundle alike.
const packageRoot = dirname(createRequire(import.meta.url).resolve('armature/package.json'));

/** A file that ships with Armature, such as a prompt, a template or a worker in `dist/`. */
export function packagePath(...segments: string[]): string {
  return join(packageRoot, ...segments);
}

export function armatureHome(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.ARMATURE_HOME || join(homedir(), '.armature'));
}

/** For what can be fetched or made again, and so shared between homes. */
export function cacheFolder(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.ARMATURE_CACHE || join(armatureHome(env), 'cache'));
}

/** The files that a session's Python saved. They go when it is deleted. */
export function outputsFolder(sessionId: string, env: NodeJS.ProcessEnv = process.env): string {
  return join(armatureHome(env), 'outputs', sessionId);
}

/** With forward slashes, as globs, rules, diffs and TypeScript spell a path on every system. */
export function slashed(path: string, system = nodePath): string {
  return path.replaceAll(system.sep, '/');
}

/** The slashed way from `root` to `path`, empty for `root` itself. Undefined if it is outside, or on another drive. */
export function pathInside(root: string, path: string, system = nodePath): string | undefined {
  const inner = slashed(system.relative(root, path), system);
  return `${inner}/`.startsWith('../') || system.isAbsolute(inner) ? undefined : inner;
}
