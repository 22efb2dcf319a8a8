// The last plane of private characters, which no font or text uses.
const FIRST = 0x100000;
const COUNT = 0xfffe;
const TICKET = /[\u{100000}-\u{10fffd}]/gu;

/**
 * Ink takes every styled character apart and puts it together again on each frame. Rows that are already
 * styled and fitted need none of that, so Ink lays out a one-character ticket in their place.
 */
export class ReadyRows {
  private rows = new Map<string, string>();
  private issued = 0;

  ticketFor(row: string): string {
    let ticket: string;
    do ticket = String.fromCodePoint(FIRST + (this.issued++ % COUNT));
    while (this.rows.has(ticket));
    this.rows.set(ticket, row);
    return ticket;
  }

  /** Exchanges the tickets in a frame for their rows, and forgets those that are no longer in it. */
  redeem(frame: string): string {
    const known = this.rows;
    this.rows = new Map();
    return frame.replace(TICKET, (ticket) => {
      const row = known.get(ticket) ?? '';
      this.rows.set(ticket, row);
      return row;
    });
  }
}
