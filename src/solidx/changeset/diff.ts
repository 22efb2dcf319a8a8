import { hunksBetween } from './hunks.js';
import type { FileChange, FileChanges } from './types.js';

/** A unified diff that `git apply` accepts, with the metadata first. It is not escaped for a terminal. */
export function renderDiff({ files }: Pick<FileChanges, 'files'>): string {
  const rank = (file: FileChange): number => (file.path.endsWith('-metadata.json') ? 0 : 1);
  return files
    .toSorted((a, b) => rank(a) - rank(b))
    .map(renderFile)
    .join('');
}

function renderFile({ path, before, after }: FileChange): string {
  const from = before === null ? '/dev/null' : `a/${path}`;
  const to = after === null ? '/dev/null' : `b/${path}`;
  const hunks = (before && after && smallestHunks(before, after)) || wholeFileHunk(before ?? '', after ?? '');
  return `--- ${from}\n+++ ${to}\n${hunks}`;
}

function smallestHunks(before: string, after: string): string | undefined {
  return hunksBetween(before, after, 3)
    ?.map(
      (hunk) =>
        `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@\n${hunk.lines.join('\n')}\n`,
    )
    .join('');
}

function wholeFileHunk(before: string, after: string): string {
  if (before === after) return '';
  const [removed, added] = [side('-', before), side('+', after)];
  return `@@ ${removed.range} ${added.range} @@\n${removed.body}${added.body}`;
}

function side(sign: string, text: string): { range: string; body: string } {
  if (text === '') return { range: `${sign}0,0`, body: '' };
  const lines = text.replace(/\n$/, '').split('\n');
  const ending = text.endsWith('\n') ? '' : '\\ No newline at end of file\n';
  return { range: `${sign}1,${lines.length}`, body: `${sign}${lines.join(`\n${sign}`)}\n${ending}` };
}
