import { applyPatch } from 'diff';
import sumBy from 'lodash-es/sumBy.js';
import { hunksBetween } from './hunks.js';

const CONTEXT_LINES = 2;
/** In metadata, the line that tells which entry the lines below it belong to. */
const NAME_LINE = /^\s*"(name|singularName)":/;

/**
 * `edited`, with the change from `base` to `wanted` as well, or undefined if the two touch the same lines.
 * Each hunk goes where the edits moved its lines: metadata is so repetitive that its context fits other entries too.
 */
export function merge(base: string, wanted: string, edited: string): string | undefined {
  const newline = newlineOf(edited);
  const restyled = (text: string): string =>
    newline && newline !== newlineOf(base) ? text.replace(/\r?\n/g, newline) : text;
  const from = restyled(base);
  const edits = hunksBetween(from, edited, 0);
  const hunks = hunksBetween(from, restyled(wanted), CONTEXT_LINES);
  if (!edits || !hunks) return undefined;

  const isEdited = (start: number, count: number): boolean =>
    edits.some(({ oldStart, oldLines }) => oldStart < start + count && oldStart + oldLines > start);
  const nameLines = from.split('\n').flatMap((line, index) => (NAME_LINE.test(line) ? index + 1 : []));
  for (const hunk of hunks) {
    const start = hunk.oldStart;
    // To a diff, entries that moved along by one can look as if each was renamed.
    const nameLine = nameLines.findLast((line) => line < start + CONTEXT_LINES);
    if (isEdited(start, hunk.oldLines) || (nameLine && isEdited(nameLine, 1))) return undefined;
    const above = edits.filter(({ oldStart }) => oldStart <= start);
    hunk.oldStart += sumBy(above, ({ newLines, oldLines }) => newLines - oldLines);
  }
  const merged = applyPatch(edited, {
    oldFileName: '',
    newFileName: '',
    oldHeader: '',
    newHeader: '',
    hunks,
  });
  return merged === false ? undefined : merged;
}

function newlineOf(text: string): string | undefined {
  return /\r?\n/.exec(text)?.[0];
}
