/** Text in blocks that are laid out only when they are looked at, so that its length costs nothing. */
export interface Blocks {
  readonly count: number;
  rowsAt(index: number): string[];
}

/** A row of a block. */
export interface Place {
  index: number;
  row: number;
}

export const START: Place = { index: 0, row: 0 };

export function isBefore(a: Place, b: Place): boolean {
  return a.index < b.index || (a.index === b.index && a.row < b.row);
}

/** The place that is `by` rows further down. */
export function offset(blocks: Blocks, from: Place, by: number): Place {
  let { index } = from;
  let row = from.row + by;
  while (row < 0 && index > 0) row += blocks.rowsAt(--index).length;
  while (index < blocks.count - 1 && row >= blocks.rowsAt(index).length) row -= blocks.rowsAt(index++).length;
  return { index, row: Math.max(0, row) };
}

/** Where the last `height` rows start. */
export function lastStart(blocks: Blocks, height: number): Place {
  return offset(blocks, { index: blocks.count, row: 0 }, -height);
}

/** The nearest place in the same block, which may have become shorter. */
export function within(blocks: Blocks, { index, row }: Place): Place {
  return { index, row: Math.max(0, Math.min(row, blocks.rowsAt(index).length - 1)) };
}

/** How much stands above a place, from 0 to 1. */
export function shareBefore(blocks: Blocks, { index, row }: Place): number {
  return (index + row / blocks.rowsAt(index).length) / blocks.count;
}

/** At most `height` rows. */
export function rowsFrom(blocks: Blocks, start: Place, height: number): string[] {
  const rows: string[] = [];
  for (let { index, row } = start; rows.length < height && index < blocks.count; index++) {
    rows.push(...blocks.rowsAt(index).slice(row, row + height - rows.length));
    row = 0;
  }
  return rows;
}
