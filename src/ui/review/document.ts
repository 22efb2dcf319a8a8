import type { Blocks, Place } from '../text/blocks.js';
import { spread, truncateStart } from '../text/rows.js';
import { widthOf } from '../text/width.js';

const BLOCK_LINES = 50;

/** One file among several. */
export interface Section {
  title: string;
  note: string;
  /** That of its heading. */
  place: Place;
}

/** Lines to page through. Only those in view are ever wrapped and painted. */
export class Document {
  readonly sections: Section[] = [];
  private readonly blocks: { firstLine: number; lines: number; rows(width: number): string[] }[] = [];
  private lineCount = 0;

  /** Rows that are laid out together. They count as `lines` of the whole. */
  add(rows: (width: number) => string[], lines = 1): this {
    this.blocks.push({ firstLine: this.lineCount, lines, rows });
    this.lineCount += lines;
    return this;
  }

  addLines(lines: readonly string[], rowsOf: (line: string, width: number, index: number) => string[]): void {
    for (let start = 0; start < lines.length; start += BLOCK_LINES) {
      const end = Math.min(start + BLOCK_LINES, lines.length);
      this.add(
        (width) => lines.slice(start, end).flatMap((line, at) => rowsOf(line, width, start + at)),
        end - start,
      );
    }
  }

  addGap(): void {
    if (this.blocks.length > 0) this.add(() => ['']);
  }

  addSection(title: string, note: string, heading: (width: number) => string[]): void {
    this.addGap();
    this.sections.push({ title, note, place: { index: this.blocks.length, row: 0 } });
    this.add(heading);
  }

  /** `shareBefore` is how much of it stands above a place, from 0 to 1. */
  at(width: number): Blocks & { shareBefore(place: Place): number } {
    const laid: string[][] = [];
    const rowsAt = (index: number): string[] => (laid[index] ??= this.blocks[index]?.rows(width) ?? []);
    return {
      count: this.blocks.length,
      rowsAt,
      shareBefore: ({ index, row }) => {
        const { firstLine = 0, lines = 0 } = this.blocks[index] ?? {};
        return (firstLine + (lines * row) / rowsAt(index).length) / this.lineCount;
      },
    };
  }
}

export function sectionHeading(title: string, note: string, width: number): string {
  return spread(truncateStart(title, width - widthOf(note) - 2), note, width);
}
