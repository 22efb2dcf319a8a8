import type { Finding, Status } from '../../app/doctor/check.js';
import { hang } from './rows.js';
import { style } from './style.js';

const MARKS: Record<Status, string> = {
  ok: style.good('✓'),
  off: style.dim('-'),
  warning: style.caution('!'),
  fault: style.bad('✗'),
};
const NAME_WIDTH = 10;
const INDENT = ' '.repeat(NAME_WIDTH + 4);

/** One of the doctor's checks. A name too long for its column gets a row of its own. */
export function findingRows({ name, status, detail, remedy }: Finding, width: number): string[] {
  const label = `${MARKS[status]} ${style.bold(name.padEnd(NAME_WIDTH))}  `;
  const advice = remedy ? [(status === 'off' ? style.dim : style.accent)(remedy)] : [];
  const text = [detail, ...advice].join('\n');
  return name.length > NAME_WIDTH
    ? [label.trimEnd(), ...hang(INDENT, text, width)]
    : hang(label, text, width);
}
