import { join, posix } from 'node:path';
import jsTokens from 'js-tokens';
import { globSync } from 'tinyglobby';
import { readExact } from '../changeset/files.js';
import { everyModelFile } from '../codegen/job.js';
import { className, kebabCase } from '../metadata/naming.js';
import { sqlName } from '../metadata/storage.js';
import type { Project } from '../project.js';

interface ModelRename {
  module: string;
  from: string;
  to: string;
}

export function classesOf(model: string): string[] {
  const name = className(model);
  return [
    name,
    `Create${name}Dto`,
    `Update${name}Dto`,
    `${name}Service`,
    `${name}Controller`,
    `${name}Repository`,
  ];
}

/** Moves the files of renamed models, and mends the files that import them. By path inside solid-api. */
export function moveModelCode({ apiDir }: Project, renames: ModelRename[]): Record<string, string | null> {
  const moved: Record<string, string | null> = {};
  if (renames.length === 0) return moved;
  const moves = new Map(
    renames.flatMap((rename) => {
      const targets = everyModelFile(rename.module, rename.to);
      return everyModelFile(rename.module, rename.from).map(
        (path, index) => [path, { rename, path: targets[index] as string }] as const,
      );
    }),
  );
  for (const path of globSync(['src/**/*.ts', 'test/**/*.ts'], { cwd: apiDir })) {
    const before = readExact(join(apiDir, path)) ?? '';
    const own = moves.get(path);
    const used = new Set(own ? [own.rename] : []);
    let after = before.replace(
      /((?:from|import|require)\s*\(?\s*['"])([^'"]+)/g,
      (all, lead, from: string) => {
        const move = moves.get(`${from.startsWith('.') ? posix.join(path, '..', from) : from}.ts`);
        if (!move) return all;
        used.add(move.rename);
        return lead + from.replace(/[^/]+$/, posix.basename(move.path, '.ts'));
      },
    );
    for (const rename of used) after = renameClasses(after, rename);
    if (own) {
      moved[path] = null;
      moved[own.path] = renameInOwnFile(after, own.rename);
    } else if (after !== before) moved[path] = after;
  }
  return moved;
}

function renameClasses(code: string, { from, to }: ModelRename): string {
  const next = classesOf(to);
  const names = new Map(classesOf(from).map((name, index) => [name, next[index]]));
  return Array.from(
    jsTokens(code),
    ({ type, value }) => (type === 'IdentifierName' && names.get(value)) || value,
  ).join('');
}

/** The route, the name that the service gives to core, and a table that was named only by its class. */
function renameInOwnFile(code: string, { from, to }: ModelRename): string {
  return code
    .replace(new RegExp(`(@Controller\\(\\s*['"]/?)${kebabCase(from)}(?=['"])`), `$1${kebabCase(to)}`)
    .replace(new RegExp(`(\\bsuper\\([^)]*?['"])${from}(?=['"])`), `$1${to}`)
    .replace('@Entity()', `@Entity('${sqlName(className(from))}')`);
}
