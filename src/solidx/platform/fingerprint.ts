import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { globSync } from 'tinyglobby';
import { CORE_MODULE } from '../metadata/core.js';
import { metadataPath, moduleNames, type Project } from '../project.js';

/** What the build reads. */
export function sourceFingerprint(project: Project): string {
  const patterns = ['src/**', 'package.json', 'package-lock.json', 'tsconfig*.json', 'nest-cli.json'];
  return digest([project.core.version, contentsOf(project, patterns, ['src/*/metadata/**'])]);
}

/** What the build wrote, so that a build by someone else, or a deleted one, is noticed. */
export function outputFingerprint(project: Project): string {
  const files = globSync('dist/**/*.js', { cwd: project.apiDir }).sort();
  return digest(files.map((file) => [file, statSync(join(project.apiDir, file)).mtimeMs]));
}

/** What seeding each module reads. Permissions come from controllers, so those count too. */
export function seedFingerprints(project: Project): Record<string, string> {
  const modules = moduleNames(project);
  const ownCode = modules.map((module) => `src/${module}/**`);
  return Object.fromEntries([
    [CORE_MODULE, digest([project.core.version, contentsOf(project, ['src/**/*.controller.ts'], ownCode)])],
    ...modules.map((module) => {
      const folder = relative('solid-api', dirname(metadataPath(project, module)));
      return [module, contentsOf(project, [`${folder}/**`, `src/${module}/**/*.controller.ts`])];
    }),
  ]);
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

function contentsOf(project: Project, patterns: string[], ignore: string[] = []): string {
  const hash = createHash('sha256');
  for (const file of globSync(patterns, { cwd: project.apiDir, ignore }).sort()) {
    const bytes = readFileSync(join(project.apiDir, file));
    hash.update(`${file}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest('hex');
}
