import { sortedLastIndex } from 'lodash-es';
import type { Blocks, Place } from '../text/blocks.js';
import { spread, truncateStart } from '../text/rows.js';
import { widthOf } from '../text/width.js';

/** One file among several. */
export interface Section {
  title: string;
  note: string;
  /** That of its heading. */
  place: Place;
}

/** Lines to page through. Each is a block, which is wrapped and painted only when it comes into view. */
export class Document {
  readonly sections: Section[] = [];
  /** For each run of lines that were added together: the index of its first, and the rows of its lines. */
  private readonly starts: number[] = [];
  private readonly runs: ((width: number, index: number) => string[])[] = [];
  private count = 0;

  /** Rows that are laid out together, as one line. */
  add(rows: (width: number) => string[]): this {
    this.addLines([''], (_, width) => rows(width));
    return this;
  }

  addLines(lines: readonly string[], rowsOf: (line: string, width: number, index: number) => string[]): void {
    this.starts.push(this.count);
    this.runs.push((width, index) => (index < lines.length ? rowsOf(lines[index] ?? '', width, index) : []));
    this.count += lines.length;
  }

  addGap(): void {
    if (this.count > 0) this.add(() => ['']);
  }

  addSection(title: string, note: string, heading: (width: number) => string[]): void {
    this.addGap();
    this.sections.push({ title, note, place: { index: this.count, row: 0 } });
    this.add(heading);
  }

  at(width: number): Blocks {
    const laid = new Map<number, string[]>();
    const rowsAt = (index: number): string[] => {
      const rows = laid.get(index) ?? this.layOut(index, width);
      laid.set(index, rows);
      return rows;
    };
    return { count: this.count, rowsAt };
  }

  private layOut(index: number, width: number): string[] {
    const run = sortedLastIndex(this.starts, index) - 1;
    return this.runs[run]?.(width, index - (this.starts[run] ?? 0)) ?? [];
  }
}

export function sectionHeading(title: string, note: string, width: number): string {
  return spread(truncateStart(title, width - widthOf(note) - 2), note, width);
}
