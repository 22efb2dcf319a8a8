import type { Chart } from '../../runtime/display.js';
import { counted, oneLine, plainText, visibleText } from '../../runtime/text.js';
import { drawChart } from '../chart/draw.js';
import { previewDocument } from '../review/preview.js';
import { rowsFrom, START } from '../text/blocks.js';
import { formatSeconds } from '../text/numbers.js';
import { hang, truncate, wrap } from '../text/rows.js';
import { hasColour, style } from '../text/style.js';
import { withoutTabs } from '../text/width.js';
import type { PlanItem, Tone, ToolItem } from './items.js';

const LIVE_OUTPUT_ROWS = 5;
const FOLDED_ROWS = 4;
const FOLDED_LENGTH = 1000;
const MOST_PREVIEW_ROWS = 2000;
/** The lines of a result that was cut say nothing of its size. */
const CUT = /^\[Output cut: \d+ of (\d+) characters/m;
const WORTH_TIMING_SECONDS = 2;

const MARKS: Record<ToolItem['status'] | PlanItem['steps'][number]['status'], string> = {
  pending: style.dim('○'),
  running: style.accent('●'),
  waiting: style.caution('?'),
  ok: style.good('✓'),
  done: style.good('✓'),
  invalid: style.bad('✗'),
  failed: style.bad('✗'),
  limit: style.bad('✗'),
  rejected: style.dim('✗'),
  cancelled: style.dim('–'),
  skipped: style.dim('–'),
};

export function userRows(text: string, width: number): string[] {
  return hang(`${style.accent('›')} `, style.bold(plainText(text)), width);
}

/** The two ends, since the request usually stands before a paste or after it. */
export function foldedUserRows(text: string, width: number): string[] {
  const [head = [], tail = []] = [text.slice(0, FOLDED_LENGTH), text.slice(-FOLDED_LENGTH)].map((end) =>
    userRows(end, width),
  );
  const note = `… ${counted(text.length, 'character')} in all; ctrl+o shows them`;
  return [
    ...head.slice(0, FOLDED_ROWS),
    truncate(style.dim(`  ${note}`), width),
    ...tail.slice(1).slice(-FOLDED_ROWS),
  ];
}

export function noticeRows(tone: Tone, text: string, width: number): string[] {
  const words = plainText(text).trimEnd();
  if (tone === 'info') return hang('  ', style.dim(words), width);
  return hang(tone === 'error' ? style.bad('✗ ') : style.caution('! '), words, width);
}

export function planRows({ steps, assumptions }: PlanItem, width: number): string[] {
  const done = steps.filter(({ status }) => status === 'done').length;
  return [
    `  ${style.bold('Plan')} ${style.dim(`${done}/${steps.length}`)}`,
    ...steps.flatMap(({ status, task, agent, reason = '' }) => [
      ...hang(`  ${MARKS[status]} `, `${oneLine(task)} ${style.dim(`· ${oneLine(agent)}`)}`, width),
      ...(['failed', 'limit', 'skipped'].includes(status)
        ? hang('    ', style.dim(oneLine(reason)), width)
        : []),
    ]),
    ...assumptions.flatMap((text) => hang('  ', style.dim(`Assumed: ${oneLine(text)}`), width)),
  ];
}

export function chartRows(chart: Chart, number: number, width: number): string[] {
  const rows = drawChart(chart, { width: width - 2, colour: hasColour });
  const hint = truncate(style.dim(`/chart ${number} opens it full screen`), width - 2);
  return [...rows, '', hint].map((row) => row && `  ${row}`);
}

export function toolRows(item: ToolItem, width: number, expanded: boolean): string[] {
  const { preview, status, output, speaker, seconds = 0 } = item;
  const command = preview.detail?.kind === 'command' ? `: ${oneLine(visibleText(preview.detail.text))}` : '';
  const notes = [
    speaker && oneLine(speaker),
    seconds >= WORTH_TIMING_SECONDS && formatSeconds(seconds),
    !expanded && gist(item),
  ];
  const tail = notes.flatMap((note) => (note ? ` · ${note}` : [])).join('');
  const heading = truncate(`  ${MARKS[status]} ${oneLine(preview.title)}${command}${style.dim(tail)}`, width);
  const inner = width - 4;
  const body = expanded ? expandedRows(item, inner) : status === 'running' ? lastRows(output, inner) : [];
  return [heading, ...body.map((row) => `  ${style.dim('│')} ${row}`)];
}

function gist({ status, output }: ToolItem): string {
  if (status === 'running') return '';
  if (status === 'waiting') return 'waiting for approval';
  if (status === 'rejected') return `rejected${oneLine(output).replace(/^.*?(Their reason(?=:)|$)/, '')}`;
  if (status !== 'ok') return oneLine(output);
  // A label such as "stdout:" says nothing without the line after it.
  const [first = '', ...rest] = output
    .trim()
    .replace(/^(\w+:)\n/, '$1 ')
    .split('\n');
  const whole = CUT.exec(output)?.[1];
  if (whole) return `${oneLine(first)} (${counted(Number(whole), 'character')})`;
  return oneLine(first) + (rest.length > 0 ? ` (+${rest.length} more)` : '');
}

function expandedRows({ preview, output, status }: ToolItem, width: number): string[] {
  const rows = rowsFrom(previewDocument(preview).at(width), START, MOST_PREVIEW_ROWS + 1);
  const whole = status === 'waiting' ? '; tab shows it' : status === 'ok' ? '; /export writes it' : '';
  if (rows.length > MOST_PREVIEW_ROWS)
    rows[MOST_PREVIEW_ROWS] = truncate(style.dim(`… There is more${whole}.`), width);
  const result = plainText(output).trimEnd();
  return result ? [...rows, ...(rows.length > 0 ? [''] : []), ...wrap(result, width, false)] : rows;
}

function lastRows(output: string, width: number): string[] {
  const lines = plainText(output).split('\n').filter(Boolean).slice(-LIVE_OUTPUT_ROWS);
  return lines.map((line) => style.dim(truncate(withoutTabs(line.slice(0, width * 2)), width)));
}
