import { InputError } from '../../runtime/errors.js';

export const LIMITS = {
  fileBytes: 100_000_000,
  inflatedBytes: 300_000_000,
  rows: 500_000,
  columns: 500,
  cells: 20_000_000,
  lines: 5_000_000,
  lineLength: 5_000_000,
};

export function overLimit(name: string, limit: string): InputError {
  return new InputError(`${name} is over the limit of ${limit}. Split it into smaller files.`);
}

export function checkExtent(name: string, rows: number, columns: number): void {
  const extent = { rows, columns, cells: rows * columns };
  for (const unit of ['rows', 'columns', 'cells'] as const) {
    if (extent[unit] > LIMITS[unit]) throw overLimit(name, `${LIMITS[unit].toLocaleString('en-US')} ${unit}`);
  }
}
