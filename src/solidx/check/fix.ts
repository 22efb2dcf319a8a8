import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { renderDiff } from '../changeset/diff.js';
import { CHANGESET_VERSION, type FileChange, type FileChanges } from '../changeset/types.js';
import { serialise } from '../metadata/serialise.js';
import { metadataPath } from '../project.js';
import { RULES } from './rules/index.js';
import { runRules } from './run.js';
import { canMove, type Move, templateMoves } from './strays.js';
import type { Target } from './target.js';

/** One repair can uncover another, as when a layout that was a string turns out to name a stale field. */
const MOST_ROUNDS = 5;

export interface FixPlan {
  changeset: FileChanges;
  /** Shows a moved file by what changes in it, not as one deleted and one added. */
  diff: string;
}

/** The unambiguous repairs as one changeset. It edits the target's documents, and writes nothing. */
export function planFixes(target: Target): FixPlan {
  const modules = target.modules.filter(({ unreadable }) => !unreadable);
  const summary: string[] = [];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const fixable = runRules(RULES, target.catalog, { sources: target.sources, modules }).filter(
      ({ fix }) => fix,
    );
    if (fixable.length === 0) break;
    for (const { fix, message, remedy } of fixable) {
      fix?.();
      summary.push(`${message} ${remedy}`);
    }
  }

  const project = target.sources?.project;
  const files: FileChange[] = [];
  const shown: FileChange[] = [];
  const move = ({ from, to, text }: Move, after = text): void => {
    files.push({ path: from, before: text, after: null }, { path: to, before: null, after });
    summary.push(`Move ${from} to ${to}.`);
  };
  for (const module of modules) {
    const before = module.text ?? '';
    let path = target.fileOf(module);
    let after = serialise(module.document, before);
    if (project && after.startsWith('\uFEFF')) {
      after = after.slice(1);
      summary.push(`Remove the byte order mark from ${path}.`);
    }
    const stray = target.strays.find(({ file }) => file === path);
    if (project && stray && canMove(target, stray)) {
      path = metadataPath(project, module.name);
      move({ from: stray.file, to: path, text: before }, after);
      for (const template of templateMoves(project, stray)) move(template);
    } else if (after !== before) {
      files.push({ path, before, after });
    }
    if (after !== before) shown.push({ path, before, after });
  }
  return { changeset: { version: CHANGESET_VERSION, summary, files }, diff: renderDiff({ files: shown }) };
}

/** What to check once the repairs are written: the whole of `root` if they moved `path` away. */
export function pathAfter(folder: string, path: string | undefined, root: string): string | undefined {
  return path === undefined || existsSync(resolve(folder, path)) ? path : root;
}
