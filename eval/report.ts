import { sumBy } from 'lodash-es';
import { formatCost } from '../src/runtime/format.js';
import type { Totals } from '../src/runtime/state.js';
import { KINDS, type Kind } from './case.js';
import type { SetName } from './cases/index.js';

export interface Result extends Totals {
  id: string;
  kind: Kind;
  set: SetName;
  faults: string[];
  seconds: number;
}

const HEADINGS = ['Kind', 'Passed', 'Rate', 'Calls', 'Tokens in', 'Tokens out', 'Cost', 'Seconds'];

/** A Markdown table by kind. Each figure is the sum over the row's cases. */
export function tableOf(results: Result[]): string {
  const ofKinds = (...kinds: Kind[]): Result[] => results.filter(({ kind }) => kinds.includes(kind));
  const groups: [string, Result[]][] = [
    ...KINDS.map((kind): [string, Result[]] => [kind, ofKinds(kind)]),
    ['create + add-field', ofKinds('create', 'add-field')],
    ['all', results],
  ];
  const rows = [HEADINGS, ...groups.filter(([, some]) => some.length > 0).map((group) => rowOf(...group))];
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const lines = rows.map((row) =>
    row.map((cell, column) => cell[column === 0 ? 'padEnd' : 'padStart'](widths[column] ?? 0)),
  );
  const rule = widths.map((width, column) => (column === 0 ? '-' : ':').padStart(width, '-'));
  return lines
    .toSpliced(1, 0, rule)
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function rowOf(name: string, results: Result[]): string[] {
  const passed = results.filter(({ faults }) => faults.length === 0).length;
  const sum = (key: keyof Totals | 'seconds'): number => sumBy(results, key);
  return [
    name,
    `${passed}/${results.length}`,
    `${Math.round((100 * passed) / results.length)}%`,
    ...(['modelCalls', 'inputTokens', 'outputTokens'] as const).map((key) => sum(key).toLocaleString('en')),
    formatCost({ cost: sum('cost'), modelCalls: sum('modelCalls'), unpricedCalls: sum('unpricedCalls') }),
    sum('seconds').toFixed(0),
  ];
}

export function failuresOf(results: Result[]): string {
  return results
    .filter(({ faults }) => faults.length > 0)
    .flatMap(({ id, faults }) => [`- ${id}`, ...faults.map((fault) => `  - ${fault.split('\n')[0]}`)])
    .join('\n');
}
