import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { oneLine } from '../../runtime/text.js';
import { metadataPath, moduleNames, projectAt } from '../../solidx/project.js';
import type { Suggestion } from './completion.js';

const MOST_FILES = 200_000;
const SKIPPED = ['**/{node_modules,dist,build,coverage}/**'];

/** What `@` can name: the project's models, then its files. */
export async function findMentions(folder: string): Promise<Suggestion[]> {
  const project = projectAt(folder);
  // Outside a project the folder may be a whole home directory.
  const files = await glob('**', {
    cwd: folder,
    ignore: SKIPPED,
    deep: project ? 10 : 3,
    followSymbolicLinks: false,
  });
  const models = project
    ? moduleNames(project).flatMap((module) => modelsIn(join(folder, metadataPath(project, module)), module))
    : [];
  const nearestFirst = files.sort((a, b) => a.length - b.length).slice(0, MOST_FILES);
  return [...models, ...nearestFirst.map((file) => ({ text: `@${oneLine(file)}`, note: '' }))];
}

function modelsIn(file: string, module: string): Suggestion[] {
  try {
    const { moduleMetadata } = JSON.parse(readFileSync(file, 'utf8').trim()) as {
      moduleMetadata: { models: { singularName: string }[] };
    };
    return moduleMetadata.models.map(({ singularName }) => ({
      text: `@${oneLine(singularName)}`,
      note: `model in ${oneLine(module)}`,
    }));
  } catch {
    // A broken module has no models to offer; its file can still be named.
    return [];
  }
}
