import { isBefore, lastStart, offset, type Place, rowsFrom, START, within } from '../text/blocks.js';
import type { Layout } from './layout.js';

/** The part of the transcript that is in view. It counts from an item, so that nothing out of view is laid out. */
export class Viewport {
  /** Unset while it follows the end. */
  private top: Place | undefined;
  private height = 0;

  constructor(readonly layout: Layout) {}

  get isFollowing(): boolean {
    return this.top === undefined;
  }

  /** The first row in view. */
  get start(): Place {
    return this.top ?? lastStart(this.layout, this.height);
  }

  /** Exactly `height` rows. */
  rows(height: number): string[] {
    this.height = height;
    if (this.top) this.moveTo(this.top);
    const rows = rowsFrom(this.layout, this.start, height);
    while (rows.length < height) rows.push('');
    return rows;
  }

  scroll(by: number): void {
    this.moveTo(offset(this.layout, this.start, by));
  }

  page(by: 1 | -1): void {
    this.scroll(by * Math.max(1, this.height - 2));
  }

  toStart(): void {
    this.moveTo(START);
  }

  follow(): void {
    this.top = undefined;
  }

  centre(place: Place): void {
    this.moveTo(offset(this.layout, place, -Math.floor(this.height / 2)));
  }

  /** Scrolls back if the place has gone off the top. */
  keepInView(place: Place): void {
    if (isBefore(place, this.start)) this.moveTo(place);
  }

  private moveTo(wanted: Place): void {
    const place = within(this.layout, wanted);
    this.top = isBefore(place, lastStart(this.layout, this.height)) ? place : undefined;
  }
}
