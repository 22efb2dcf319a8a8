import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { packagePath } from '../../src/config/paths.js';
import { blueprintSchema } from '../../src/solidx/blueprint/schema.js';
import { writeChangeset } from '../../src/solidx/changeset/index.js';
import { planChange } from '../../src/solidx/plan-change.js';
import { metadataPath, type Project, projectAt } from '../../src/solidx/project.js';
import { tempFolder } from './temp.js';

/** An empty SolidX project that is removed when the test ends. With `builder`, it has the real code generator. */
export function fixtureProject(options = {}): Project {
  return writeProject(tempFolder(), options);
}

export function writeProject(root: string, { core = '0.1.10', builder = false } = {}): Project {
  writeFiles(root, {
    'solid-api/package.json': JSON.stringify({ dependencies: { '@solidxai/core': core } }),
    'solid-ui/package.json': '{}',
  });
  if (builder) {
    const path = 'node_modules/@solidxai/code-builder';
    mkdirSync(dirname(join(root, 'solid-api', path)), { recursive: true });
    symlinkSync(packagePath(path), join(root, 'solid-api', path));
  }
  return projectAt(root) as Project;
}

export function writeFiles(root: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

/** Every file's text and every folder, to prove that nothing changed. */
export function snapshot(root: string, ignore: string[] = []) {
  const paths = globSync('**', {
    cwd: root,
    dot: true,
    onlyFiles: false,
    ignore: ['**/node_modules', ...ignore],
  });
  return Object.fromEntries(
    paths.sort().map((path) => [path, path.endsWith('/') ? null : readFileSync(join(root, path), 'utf8')]),
  );
}

export function plan(project: Project, blueprint: unknown) {
  return planChange(project, blueprintSchema.parse(blueprint));
}

export async function apply(project: Project, blueprint: unknown) {
  const changeset = await plan(project, blueprint);
  await writeChangeset(project, changeset);
  return changeset;
}

export function readMetadata(project: Project, module: string) {
  return JSON.parse(readFileSync(join(project.root, metadataPath(project, module)), 'utf8'));
}
