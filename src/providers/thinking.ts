const OPEN = '<think>';
const CLOSE = '</think>';

/** Streams and gathers the text of one reply, without the reasoning that some servers put at its start. */
export class SpokenText {
  private text = '';
  private held = '';
  private phase: 'start' | 'thinking' | 'gap' | 'answer' = 'start';

  constructor(private readonly onText: (piece: string) => void) {}

  /** Text that may yet be the opening tag is held back until more comes. */
  add(piece: string): void {
    this.held += piece;
    if (this.phase === 'start') {
      const start = this.held.trimStart();
      if (start.startsWith(OPEN)) this.phase = 'thinking';
      else if (!OPEN.startsWith(start)) this.phase = 'answer';
    }
    if (this.phase === 'thinking') {
      const end = this.held.indexOf(CLOSE);
      this.held = this.held.slice(end < 0 ? -CLOSE.length : end + CLOSE.length);
      if (end >= 0) this.phase = 'gap';
    }
    if (this.phase === 'gap') {
      this.held = this.held.trimStart();
      if (this.held) this.phase = 'answer';
    }
    if (this.phase === 'answer') this.release();
  }

  end(): string {
    if (this.phase === 'start') this.release();
    return this.text;
  }

  private release(): void {
    if (this.held) this.onText(this.held);
    this.text += this.held;
    this.held = '';
  }
}
