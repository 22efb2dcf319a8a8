import { InputError } from '../../runtime/errors.js';
import { words } from '../metadata/core.js';
import { choicesOf } from '../metadata/storage.js';
import type { Field } from '../metadata/types.js';
import { type Cell, type ColumnCells, folded, quoted } from './cells.js';
import { DATES, type DateOrder, readTime } from './dates.js';
import { currencyOf, type DecimalMark, hasExponent, NUMBERS } from './numbers.js';
import { chooseReader, type Reader } from './spelling.js';

export interface Formats {
  dates?: DateOrder;
  decimal?: DecimalMark;
}

/** Why a cell cannot be its field's value, worded to follow the cell: "is not a date". */
export class Unfit {
  constructor(readonly reason: string) {}
}

export interface Converter {
  /** The value as the API takes it, or an `Unfit`. */
  convert(cell: Cell): unknown;
  /** The cell in a spelling that needs no other cell to be understood. */
  plain?: Reader;
}

export const EMAIL = /^[^\s@,;]+@(?:[^\s@.,;]+\.)+\p{L}[^\s@.,;]+$/u;
export const LARGEST_INT = 2 ** 31 - 1;
/** A time's DTO wants a whole moment, and an app with no DTO pipe hands the text to the database: this suits both. */
export const ANY_DAY = '2000-01-01 ';
const MOST_CHOICES_SHOWN = 8;
const TRUTH = new Map([
  ...words('true yes y t 1 on x ✓ ✔ wahr ja oui vrai sí si sim verdadero').map(
    (word) => [word, true] as const,
  ),
  ...words('false no n f 0 off falsch nein nee non faux não falso').map((word) => [word, false] as const),
]);

export function readTruth(cell: Cell): boolean | undefined {
  return TRUTH.get(folded(cell));
}

export function isFormulaError(cell: Cell): boolean {
  return /^#(N\/A|NAME\?|(DIV\/0|VALUE|REF|NUM|NULL|SPILL|CALC|UNCALCULATED)!)$/.test(String(cell));
}

/** A cell that names one thing, or several with separators between them. */
export function readList(cell: Cell, readOne: (item: Cell) => unknown): unknown {
  const whole = readOne(cell);
  if (!(whole instanceof Unfit)) return [whole];
  const items = String(cell)
    .split(/[,;|\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
  const values = items.map(readOne);
  const index = values.findIndex((value) => value instanceof Unfit);
  if (index < 0) return [...new Set(values)];
  const { reason } = values[index] as Unfit;
  return items.length === 1 ? whole : new Unfit(`holds ${quoted(items[index] ?? '')}, which ${reason}`);
}

/** For every type but a relation. Throws if the column can be read in two ways. */
export function converterFor(field: Field, column: ColumnCells, formats: Formats): Converter {
  switch (field.type) {
    case 'int':
    case 'bigint':
    case 'decimal':
      return numberConverter(field, column, formats);
    case 'date':
    case 'datetime': {
      const read = chooseReader(column, DATES, formats.dates);
      return { convert: (cell) => toMoment(field, read(cell)), plain: read };
    }
    case 'time':
      return { convert: toTime };
    case 'boolean':
      return { convert: (cell) => readTruth(cell) ?? new Unfit('is neither yes nor no') };
    case 'selectionStatic':
      return selectionConverter(field);
    case 'json':
      return { convert: toJson };
    default:
      return textConverter(field);
  }
}

function numberConverter(field: Field, column: ColumnCells, formats: Formats): Converter {
  const read = chooseReader(column, NUMBERS, formats.decimal);
  let currency: string | undefined;
  for (const { row, cell } of column.filled) {
    const own = currencyOf(cell);
    if (!own || read(cell) === undefined) continue;
    currency ??= own;
    if (own === currency) continue;
    throw new InputError(
      `Row ${row}, column ${quoted(column.title)}: ${quoted(cell)} is in ${own}, and earlier rows are in ${currency}. A number keeps no currency, so convert them or give the currency its own column.`,
    );
  }
  return {
    convert: (cell) =>
      field.type !== 'decimal' && hasExponent(cell)
        ? new Unfit('may have lost digits; write it in full')
        : toNumber(field, read(cell)),
    // Three decimals could be taken for thousands.
    plain: (cell) => (hasExponent(cell) ? undefined : read(cell)?.replace(/\.\d{3}$/, '$&0')),
  };
}

function toNumber({ type, min, max }: Field, text: string | undefined): unknown {
  if (text === undefined) return new Unfit('is not a number');
  if (type !== 'decimal' && text.includes('.')) return new Unfit('is not a whole number');
  const value = Number(text);
  if (typeof min === 'number' && value < min) return new Unfit(`is below the minimum of ${min}`);
  if (max && value > max) return new Unfit(`is above the maximum of ${max}`);
  if (type === 'bigint' && !Number.isSafeInteger(value)) {
    return new Unfit('is so long that SolidX would round it; use a text field');
  }
  if (type === 'int' && Math.abs(value) > LARGEST_INT) return new Unfit('is too large for an int field');
  const isExact = text.length < 16 || NUMBERS.readers.point(value) === text;
  return isExact ? value : new Unfit('has more digits than the API keeps; round it');
}

function toMoment({ type }: Field, moment: string | undefined): unknown {
  if (!moment) return new Unfit('is not a date, such as 2024-12-31');
  const [day, time] = moment.split('T');
  // With no zone, the API reads it in its own, as it does when it stores it.
  if (type === 'datetime') return `${day}T${time ?? '00:00:00'}`;
  if (time && !/^00:00:00(?!\.)/.test(time))
    return new Unfit('has a time of day, which a date field would lose');
  // Noon is the same day whether the API takes the date in its own zone or in UTC.
  return `${day}T12:00:00`;
}

function toTime(cell: Cell): unknown {
  const time = readTime(cell);
  return time ? ANY_DAY + time : new Unfit('is not a time, such as 14:30');
}

function toJson(cell: Cell): unknown {
  try {
    if (typeof JSON.parse(String(cell)) === 'object') return cell;
  } catch {
    // Refused below, like JSON that SolidX does not take.
  }
  return new Unfit('is not a JSON object or list');
}

function selectionConverter(field: Field): Converter {
  const choices = [...choicesOf(field)].map(([value, label]) => ({ value, label }));
  // Later entries win: an exact value, then a value in any case, then a label.
  const values = new Map([
    ...choices.map(({ value, label }) => [folded(label), value] as const),
    ...choices.map(({ value }) => [folded(value), value] as const),
    ...choices.map(({ value }) => [value, value] as const),
  ]);
  const shown = choices.slice(0, MOST_CHOICES_SHOWN).map(({ label }) => label);
  const unfit = new Unfit(`is not one of ${shown.join(', ')}${choices.length > shown.length ? ', …' : ''}`);
  const readOne = (cell: Cell): unknown => {
    const value = values.get(String(cell)) ?? values.get(folded(cell));
    if (value === undefined) return unfit;
    return field.selectionValueType === 'int' ? Number(value) : value;
  };
  if (!field.isMultiSelect) return { convert: readOne };
  return {
    convert(cell) {
      const list = readList(cell, readOne);
      return list instanceof Unfit ? list : JSON.stringify(list);
    },
  };
}

function textConverter({ type, min, max, regexPattern, regexPatternNotMatchingErrorMsg }: Field): Converter {
  const pattern = regexPattern ? new RegExp(regexPattern) : undefined;
  const longest = type === 'shortText' || type === 'email' ? max : undefined;
  return {
    convert(cell) {
      if (typeof cell === 'number' && Math.abs(cell) >= 1e15) {
        return new Unfit('was rounded by the spreadsheet; format the column as text and enter it again');
      }
      const text = String(cell);
      if (type === 'email' && !EMAIL.test(text)) return new Unfit('is not an email address');
      if (longest && [...text].length > longest) return new Unfit(`is longer than ${longest} characters`);
      if (min && text.length < min) return new Unfit(`is shorter than ${min} characters`);
      if (!pattern || pattern.test(text)) return text;
      return new Unfit(`does not fit the field's pattern (${regexPatternNotMatchingErrorMsg || pattern})`);
    },
  };
}
