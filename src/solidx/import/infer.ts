import type { FieldSpec } from '../blueprint/schema.js';
import { type Cell, folded } from './cells.js';
import { DATES, readTime } from './dates.js';
import { currencyOf, hasExponent, NUMBERS } from './numbers.js';
import type { Reader } from './spelling.js';
import { EMAIL, LARGEST_INT, readTruth } from './values.js';

const LONGEST_SHORT_TEXT = 255;
const MOST_CHOICES = 12;
const LONGEST_CHOICE = 40;
const LEAST_USES_OF_A_CHOICE = 3;
/** A few typing mistakes do not make a column of addresses plain text; the import names them. */
const SHARE_OF_EMAILS = 0.8;
const CODE_TITLE =
  /\b(id|code|zip|postcode|postal|pin|pincode|plz|phone|telephone|tel|mobile|fax|sku|ean|isbn|iban|ssn|account|no|nr|number|ref|reference|version)\b(?! of)/;
const FREE_TEXT_TITLE = /\b(name|title|subject|city|street|address)\b/;
const PROSE_TITLE = /\b(notes?|description|comments?|remarks?)\b/;

type Inferred = Pick<FieldSpec, 'type' | 'values'>;

/** The narrowest type that loses nothing of the cells. `title` is in lower-case words. */
export function inferType(title: string, cells: Cell[]): Inferred {
  const isProse = (cell: Cell): boolean =>
    typeof cell === 'string' && (cell.length > LONGEST_SHORT_TEXT || cell.includes('\n'));
  if (PROSE_TITLE.test(title) || cells.some(isProse)) return { type: 'longText' };
  const distinct = [...new Set(cells)];
  const texts = distinct.map(String);
  if (cells.length === 0) return { type: 'shortText' };
  // 0 and 1 may be counts, and single letters may be grades or sizes.
  const isFlag = texts.every((text) => readTruth(text) !== undefined && !/^[01tf]$/i.test(text));
  if (isFlag) return { type: 'boolean' };
  if (texts.filter((text) => EMAIL.test(text)).length >= texts.length * SHARE_OF_EMAILS)
    return { type: 'email' };
  const isCode = CODE_TITLE.test(title);
  const type = isCode ? undefined : (numberType(distinct) ?? momentType(texts));
  if (type) return { type };
  const values = isCode || FREE_TEXT_TITLE.test(title) ? undefined : choicesIn(texts, cells.length);
  return values ? { type: 'selectionStatic', values } : { type: 'shortText' };
}

/** What each convention that can read every cell makes of them. */
function readings(cells: Cell[], readers: Record<string, Reader>): string[] {
  return Object.values(readers).flatMap((read) => {
    const values: string[] = [];
    for (const cell of cells) {
      const value = read(cell);
      if (value === undefined) return [];
      values.push(value);
    }
    return values;
  });
}

function numberType(cells: Cell[]): string | undefined {
  // Leading zeros, a phone number's plus or spaces, and long runs of digits mark identifiers.
  if (cells.some((cell) => /^(0\d|\+\d[\d ]{6}|\d{10,}$|\d{3} \d{3} \d{3}$)/.test(String(cell))))
    return undefined;
  const values = readings(cells, NUMBERS.readers);
  if (values.length === 0 || cells.some(hasExponent)) return undefined;
  const currencies = new Set(cells.map(currencyOf).filter(Boolean));
  if (currencies.size > 1) return undefined;
  const isWhole =
    values.every((value) => !value.includes('.') && Math.abs(Number(value)) <= LARGEST_INT) &&
    !cells.some((cell) => /[.,]\d\d?$/.test(String(cell)));
  return isWhole && currencies.size === 0 ? 'int' : 'decimal';
}

function momentType(texts: string[]): string | undefined {
  if (texts.every(readTime)) return 'time';
  const moments = readings(texts, DATES.readers);
  if (moments.length === 0) return undefined;
  return moments.some((moment) => moment.includes('T')) ? 'datetime' : 'date';
}

function choicesIn(texts: string[], uses: number): string[] | undefined {
  const spellings = new Map<string, string>();
  for (const text of texts) {
    // SolidX cannot store a choice with a comma or a colon.
    if (text.length > LONGEST_CHOICE || /[,:\p{Cc}]/u.test(text) || !/\p{L}/u.test(text)) return undefined;
    if (!spellings.has(folded(text))) spellings.set(folded(text), text.replace(/\s+/g, ' '));
    if (spellings.size > MOST_CHOICES) return undefined;
  }
  const repeats = spellings.size > 1 && uses >= spellings.size * LEAST_USES_OF_A_CHOICE;
  return repeats ? [...spellings.values()] : undefined;
}
