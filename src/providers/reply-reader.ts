import type { Attempt } from './adapter.js';

const ANSWER_START = /^\s*\{\s*"answer"\s*:\s*"/;
export const CALL_START = /^\s*\{\s*"name"\s*:\s*"([\w-]+)"/;
const WHOLE_CHARACTERS = /^(?:[^"\\]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*/;

/** Streams the text inside an answer. A server that ignores the shape may send plain text, which passes as it is. */
export class ReplyReader {
  answer: string | undefined;
  private held = '';
  private phase: 'start' | 'answer' | 'plain' | 'call' = 'start';

  constructor(private readonly attempt: Attempt) {}

  take(piece: string): void {
    if (this.phase === 'call') return;
    this.held += piece;
    if (this.phase === 'start') this.recognise();
    if (this.phase !== 'plain' && this.phase !== 'answer') return;
    const ready = this.phase === 'plain' ? this.held : (WHOLE_CHARACTERS.exec(this.held)?.[0] ?? '');
    this.held = this.held.slice(ready.length);
    const text = this.phase === 'plain' ? ready : decode(ready);
    if (this.phase === 'answer') this.answer += text;
    // JSON may be a call's arguments, which only its end can tell.
    if (text && !this.answer?.startsWith('{')) this.attempt.onText(text);
  }

  private recognise(): void {
    const tool = CALL_START.exec(this.held)?.[1];
    if (tool) {
      this.phase = 'call';
      this.attempt.onStatus?.(`writing a call to ${tool}`);
    } else if (ANSWER_START.test(this.held)) {
      this.phase = 'answer';
      this.answer = '';
      this.held = this.held.replace(ANSWER_START, '');
    } else if (/^\s*[^\s{]/.test(this.held)) this.phase = 'plain';
  }
}

function decode(characters: string): string {
  const escaped = characters.replace(/\p{Cc}/gu, (raw) => JSON.stringify(raw).slice(1, -1));
  return JSON.parse(`"${escaped}"`) as string;
}
