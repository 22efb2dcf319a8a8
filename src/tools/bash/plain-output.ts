import { plainText } from '../../runtime/text.js';

/** Cleans output as it comes: cleaning all of a long one at its end takes several copies of it. */
export class PlainOutput {
  /** In characters, before cleaning. */
  received = 0;
  private clean = '';
  /** An escape code or a CRLF may be split between chunks, but never lies across a line's end. */
  private lastLine = '';

  add(chunk: string): void {
    this.received += chunk.length;
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) {
      this.clean += plainText(this.lastLine + chunk.slice(0, end));
      this.lastLine = '';
    }
    this.lastLine += chunk.slice(end);
  }

  end(): string {
    return this.clean + plainText(this.lastLine);
  }
}
