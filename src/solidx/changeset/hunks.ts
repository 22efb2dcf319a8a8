import { type StructuredPatchHunk, structuredPatch } from 'diff';

const SEARCH_MILLISECONDS = 3000;
const BLOCK_LINES = 400;
/** How far a block is looked for, in characters, from where it would be had nothing before it changed. */
const REACH = 200_000;
/** The lines left at each end of a fold, as context for the changes beside it. */
const MARGIN_LINES = 20;
const FOLD = '\0';

export type Piece = string | [start: number, end: number];

type Side = 'inBefore' | 'inAfter';

/** A run of whole lines that both texts have. */
interface Run {
  inBefore: number;
  inAfter: number;
  length: number;
  firstLine: number;
  lines: number;
}

/**
 * The hunks that make `after` of `before`, or undefined if finding them takes too long.
 * Long runs of equal lines are first folded into one line each, so that a small change costs little in any file.
 */
export function hunksBetween(
  before: string,
  after: string,
  context: number,
): StructuredPatchHunk[] | undefined {
  const search = (from: string, to: string): StructuredPatchHunk[] | undefined =>
    structuredPatch('', '', from, to, '', '', { context, timeout: SEARCH_MILLISECONDS })?.hunks;
  const runs = before.includes(FOLD) || after.includes(FOLD) ? [] : sharedRuns(before, after);
  const hunks = search(folded(before, runs, 'inBefore'), folded(after, runs, 'inAfter'));
  // Line numbers can be told only for hunks that keep clear of the folds.
  if (runs.length > 0 && hunks?.some(({ lines }) => lines.some((line) => line[1] === FOLD)))
    return search(before, after);
  let hidden = 0;
  let next = 0;
  return hunks?.map((hunk) => {
    for (let run = runs[next]; run && run.firstLine < hunk.oldStart + hidden; run = runs[++next])
      hidden += run.lines - 1;
    return { ...hunk, oldStart: hunk.oldStart + hidden, newStart: hunk.newStart + hidden };
  });
}

/** `after`, with the long runs that it shares with `before` given by their place there. */
export function piecesOf(before: string, after: string): Piece[] {
  return cut(
    after,
    sharedRuns(before, after),
    'inAfter',
    (run): Piece => [run.inBefore, run.inBefore + run.length],
  );
}

function sharedRuns(before: string, after: string): Run[] {
  const runs: Run[] = [];
  let [matchedBefore, matchedAfter] = [0, 0];
  for (let start = 0, firstLine = 1; ; firstLine += BLOCK_LINES) {
    const end = afterLines(before, start, BLOCK_LINES);
    if (end < 0) return runs.map((run) => withoutMargins(before, run));
    const block = before.slice(start, end);
    const expected = matchedAfter + start - matchedBefore;
    const from = Math.max(matchedAfter, expected - REACH);
    const found = after.slice(from, expected + block.length + REACH).indexOf(block);
    if (found >= 0) {
      const last = runs.at(-1);
      if (last && start === matchedBefore && found === 0) {
        last.length += block.length;
        last.lines += BLOCK_LINES;
      } else {
        runs.push({
          inBefore: start,
          inAfter: from + found,
          length: block.length,
          firstLine,
          lines: BLOCK_LINES,
        });
      }
      [matchedBefore, matchedAfter] = [end, from + found + block.length];
    }
    start = end;
  }
}

function withoutMargins(before: string, { inBefore, inAfter, length, firstLine, lines }: Run): Run {
  const head = afterLines(before, inBefore, MARGIN_LINES) - inBefore;
  let end = inBefore + length;
  for (let line = 0; line < MARGIN_LINES; line++) end = before.lastIndexOf('\n', end - 2) + 1;
  return {
    inBefore: inBefore + head,
    inAfter: inAfter + head,
    length: end - inBefore - head,
    firstLine: firstLine + MARGIN_LINES,
    lines: lines - 2 * MARGIN_LINES,
  };
}

/** Where the `count`th line after the one at `start` begins; -1 if the text ends first. */
function afterLines(text: string, start: number, count: number): number {
  let at = start;
  for (let line = 0; line < count; line++) {
    at = text.indexOf('\n', at) + 1;
    if (at === 0) return -1;
  }
  return at;
}

function folded(text: string, runs: Run[], side: Side): string {
  return cut(text, runs, side, ({ firstLine }) => `${FOLD}${firstLine}\n`).join('');
}

/** The text around the runs, with `standIn` for each of them. */
function cut<T>(text: string, runs: Run[], side: Side, standIn: (run: Run) => T): (string | T)[] {
  let from = 0;
  const parts = runs.flatMap((run) => {
    const gap = text.slice(from, run[side]);
    from = run[side] + run.length;
    return [gap, standIn(run)];
  });
  return [...parts, text.slice(from)];
}
