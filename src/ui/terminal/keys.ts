import { plainText } from '../../runtime/text.js';

export interface Key {
  /** `text`, `paste`, `overflow` for a paste that is refused, a key such as `enter`, `ctrl+a` or `alt+left`, or `wheelup`, `wheeldown`, `press`, `drag`, `release`. */
  name: string;
  /** What was typed or pasted, free of control codes. Empty for other keys. */
  text: string;
  /** Where the mouse is, from zero. */
  cell?: Cell;
}

export interface Cell {
  row: number;
  column: number;
}

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
/** How long Enter or Escape waits to see whether it is the start of something longer. */
const KEY_PATIENCE_MS = 20;
const UNMARKED_PASTE_PATIENCE_MS = 120;
const MARKED_PASTE_PATIENCE_MS = 2000;
/** More than one read of a terminal brings. */
const TELLING_LENGTH = 70_000;
/** More than anyone types between two reads. */
const LONGEST_TYPED = 1000;
/** Twice the longest message, to leave room for colour codes. */
const LONGEST_PASTE = 4_000_000;

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: terminals send keys as control codes.
// In order: a sequence in two forms, Escape before other typing, Alt with a key, a control key, text.
const TOKEN =
  /\x1b\x1b?\[[0-?]*[ -/]*[@-~]|\x1bO[A-Z]|\x1b(?=[^a-z\0-\x1f\x7f][^\0-\x1f])|\x1b[^\x1b]?|[\0-\x1f\x7f]|[^\0-\x1f\x7f]+/gu;
const UNFINISHED = /\x1b(\[[0-?]*|O)?$/;
const SEQUENCE = /^(\x1b?)\x1b[[O](<?)([\d;]*)(.)$/;
const LEAVING = /[\x03\x04]/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above.

const CONTROLS: Record<string, string> = {
  '\r': 'enter',
  '\t': 'tab',
  '\b': 'backspace',
  '\x7f': 'backspace',
  '\x1b': 'escape',
  '\x1f': 'ctrl+_',
};
const BY_LETTER: Record<string, string> = {
  A: 'up',
  B: 'down',
  C: 'right',
  D: 'left',
  H: 'home',
  F: 'end',
  P: 'f1',
  Q: 'f2',
  R: 'f3',
  S: 'f4',
  Z: 'shift+tab',
};
const BY_NUMBER: Record<string, string> = {
  1: 'home',
  3: 'delete',
  4: 'end',
  5: 'pageup',
  6: 'pagedown',
  7: 'home',
  8: 'end',
  ...Object.fromEntries([15, 17, 18, 19, 20, 21, 23, 24].map((code, index) => [code, `f${index + 5}`])),
};
const MOUSE: Record<string, string> = { 0: 'press', 32: 'drag', 64: 'wheelup', 65: 'wheeldown' };

/** Turns what a terminal sends into keys. A paste is one key, marked or not, however it is split. */
export class KeyReader {
  private held = '';
  private heldAt = 0;
  /** What a long paste brought before `held`, set aside so that each read does not search it again. */
  private earlier = '';
  private paste: 'marked' | 'unmarked' | undefined;
  private isRefused = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly emit: (keys: Key[]) => void) {}

  read(chunk: string): void {
    clearTimeout(this.timer);
    // A lone key that only a busy spell has kept waiting is not the start of this input.
    if (this.held.length === 1 && performance.now() - this.heldAt > KEY_PATIENCE_MS) this.release();
    this.heldAt = performance.now();
    this.held += chunk;
    for (let end = this.held.indexOf(PASTE_END); end >= 0; end = this.held.indexOf(PASTE_END)) {
      const rest = this.held.slice(end + PASTE_END.length);
      this.held = this.held.slice(0, end);
      this.release();
      this.held = rest;
    }
    if (this.held.includes(PASTE_START)) this.paste = 'marked';
    else if (!this.paste && looksPasted(this.held)) this.paste = 'unmarked';
    if (this.paste) {
      this.setAside();
      this.wait(this.paste === 'marked' ? MARKED_PASTE_PATIENCE_MS : UNMARKED_PASTE_PATIENCE_MS);
    } else if (/[\r\n]/.test(this.held) || UNFINISHED.test(this.held)) this.wait(KEY_PATIENCE_MS);
    else this.release();
  }

  /** The rest of a refused paste is read and dropped, or it would be taken for keys. */
  private setAside(): void {
    if (this.held.length < TELLING_LENGTH) return;
    this.earlier += this.held.slice(0, -PASTE_END.length);
    this.held = this.held.slice(-PASTE_END.length);
    if (!this.isRefused && this.earlier.length > LONGEST_PASTE) {
      this.isRefused = true;
      this.emit([named('overflow')]);
    }
    if (this.isRefused) this.earlier = '';
  }

  private wait(ms: number): void {
    // After a busy spell timers run before input is read, so look once more.
    const timer = setTimeout(() => setImmediate(() => this.timer === timer && this.release()), ms);
    this.timer = timer;
  }

  private release(): void {
    const [typed = '', ...marked] = this.isRefused ? [] : (this.earlier + this.held).split(PASTE_START);
    this.held = '';
    this.earlier = '';
    this.paste = undefined;
    this.isRefused = false;
    const keys = looksPasted(typed) ? [pasted(typed)] : (typed.match(TOKEN) ?? []).flatMap(decode);
    if (marked.length > 0) keys.push(pasted(marked.join('')));
    if (keys.length > 0) this.emit(keys);
  }
}

/** Nobody types on within a few milliseconds of Enter. */
function looksPasted(input: string): boolean {
  const start = input.slice(0, TELLING_LENGTH);
  const text = plainText(start);
  return (text.length > LONGEST_TYPED || /\n./s.test(text)) && !LEAVING.test(start);
}

function pasted(text: string): Key {
  return { name: 'paste', text: plainText(text) };
}

function decode(token: string): Key | [] {
  const sequence = SEQUENCE.exec(token);
  if (sequence) return decodeSequence(sequence);
  if (token.length > 1 && token.startsWith('\x1b')) return named(`alt+${nameOf(token.slice(1))}`);
  if (token < ' ' || token === '\x7f') return named(nameOf(token));
  return { name: 'text', text: plainText(token) };
}

function decodeSequence([, alt, mouse, parameters = '', final = '']: RegExpExecArray): Key | [] {
  const [first = 1, second = 1, third = 1] = parameters.split(';').map((number) => Number(number || 1));
  if (mouse) {
    const name = final === 'm' ? 'release' : MOUSE[first];
    return name ? { name, text: '', cell: { column: second - 1, row: third - 1 } } : [];
  }
  // Terminals that tell Shift+Enter from Enter send the character's number, in one of two forms.
  const character = final === 'u' ? first : first === 27 ? third : undefined;
  const special = final === '~' ? BY_NUMBER[first] : BY_LETTER[final];
  const base = character === undefined ? special : nameOf(String.fromCharCode(character));
  const held = (second - 1) | (alt ? 2 : 0);
  return base
    ? named(`${held & 4 ? 'ctrl+' : ''}${held & 2 ? 'alt+' : ''}${held & 1 ? 'shift+' : ''}${base}`)
    : [];
}

function nameOf(character: string): string {
  const letter = String.fromCharCode(character.charCodeAt(0) + 96);
  return CONTROLS[character] ?? (character < ' ' ? `ctrl+${letter}` : character);
}

function named(name: string): Key {
  return { name, text: '' };
}

/** The name of a key that types nothing, from the ways that people spell it. */
export function commandKey(spelling: string): string | undefined {
  const name = spelling
    .replace(/\s/g, '')
    .replace(/^esc$/, 'escape')
    .replace(/^(?:(?:ctrl|control|c)[-+]|\^)/, 'ctrl+');
  // Ctrl with H, I or M is Backspace, Tab or Enter to a terminal.
  return /^(escape|tab|f([1-9]|1[0-2])|ctrl\+(?![him])[a-z]|alt\+[a-z])$/.test(name) ? name : undefined;
}
