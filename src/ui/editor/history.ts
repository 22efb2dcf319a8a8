import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { replaceFile } from '../../config/replace-file.js';
import { plainText } from '../../runtime/text.js';

const VERSION = 1;
const KEPT = 500;
/** Longer entries are pastes: they can be recalled in this run, and are not stored. */
const LONGEST_STORED = 10_000;
const OWNER_ONLY = { mode: 0o600 };

/** What was sent before, in this run and in earlier ones: a file of JSON lines that several chats may append to. */
export class History {
  private loaded: string[] | undefined;

  constructor(
    private readonly file: string,
    private readonly redact: (text: string) => string,
  ) {}

  /** Oldest first. */
  get entries(): readonly string[] {
    this.loaded ??= this.read();
    return this.loaded;
  }

  add(text: string): void {
    if (this.entries.at(-1) === text) return;
    this.loaded?.push(text);
    if (text.length > LONGEST_STORED) return;
    try {
      appendFileSync(this.file, lineFor(this.redact(text)), OWNER_ONLY);
    } catch {
      // A full or read-only disk must not stop the message.
    }
  }

  private read(): string[] {
    try {
      const entries = existsSync(this.file)
        ? readFileSync(this.file, 'utf8').split('\n').flatMap(entryIn)
        : [];
      if (entries.length > KEPT * 2) {
        replaceFile(this.file, entries.slice(-KEPT).map(lineFor).join(''), OWNER_ONLY.mode);
      }
      return entries;
    } catch {
      return [];
    }
  }
}

function lineFor(text: string): string {
  return `${JSON.stringify({ version: VERSION, text })}\n`;
}

function entryIn(line: string): string | [] {
  try {
    const { version, text } = JSON.parse(line) as { version: number; text: string };
    return version === VERSION ? plainText(text) : [];
  } catch {
    return [];
  }
}
