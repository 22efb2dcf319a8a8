import { unzipSync, zipSync } from 'fflate';
import readWorkbook from 'read-excel-file/universal';
import { InputError, messageOf } from '../../runtime/errors.js';
import { counted } from '../../runtime/text.js';
import { looseKey } from '../metadata/naming.js';
import { type Cell, quoted } from './cells.js';
import { checkExtent, LIMITS, overLimit } from './limits.js';

/** Stands for a formula whose result the workbook does not hold. */
const NO_RESULT = '#UNCALCULATED!';
const FORMULA_ALONE = /<c ([^<>]*)><f\b[^<>]*(?:\/>|>[^<]*<\/f>)(?:<v ?\/>|<v><\/v>)?<\/c>/g;
const ADDRESS = /\br=["']([A-Z]*)(\d+)["']([^<>]*)/g;
const EXCEL_ROWS = 2 ** 20;
const EXCEL_DIGITS = 15;

export async function readXlsx(
  name: string,
  bytes: Uint8Array,
  wanted?: string,
): Promise<{ grid: Cell[][]; notes: string[] }> {
  const sheets = await readSheets(name, bytes).catch((error: unknown) => {
    if (error instanceof InputError) throw error;
    throw new InputError(
      `${name} is not a readable workbook (${messageOf(error)}). Save it as .xlsx or CSV.`,
    );
  });
  const filled = sheets.filter(({ data }) => data.length > 0);
  const names = filled.map(({ sheet }) => quoted(sheet)).join(', ');
  // A sheet of remarks beside the data is no reason to ask.
  const tables = filled.filter(({ data }) => data.length > 1 && data.some((row) => row.length > 1));
  const candidates = tables.length > 0 ? tables : filled;
  if (wanted === undefined && candidates.length > 1) {
    throw new InputError(`${name} has several sheets: ${names}. Choose one with --sheet.`);
  }
  const chosen =
    wanted === undefined
      ? candidates[0]
      : (sheets.find(({ sheet }) => sheet === wanted) ??
        sheets.find(({ sheet }) => looseKey(sheet) === looseKey(wanted)));
  if (wanted !== undefined && !chosen) {
    throw new InputError(`${name} has no sheet ${quoted(wanted)}. Give --sheet one of: ${names}.`);
  }
  const isGuess = chosen && wanted === undefined && filled.length > 1;
  return {
    grid: chosen?.data.map((row) => row.map(toCell)) ?? [],
    notes: isGuess ? [`The sheet is ${quoted(chosen.sheet)}, the only one with a table.`] : [],
  };
}

async function readSheets(name: string, bytes: Uint8Array): Promise<{ sheet: string; data: unknown[][] }[]> {
  let inflated = 0;
  const parts = unzipSync(bytes, {
    filter(part) {
      if (!/\.(xml|rels)$/.test(part.name)) return false;
      inflated += Math.max(part.originalSize, part.size);
      if (inflated <= LIMITS.inflatedBytes) return true;
      throw overLimit(name, `${LIMITS.inflatedBytes / 1e6} MB when unpacked`);
    },
  });
  let cells = 0;
  for (const [path, part] of Object.entries(parts)) {
    if (!/worksheets\/[^/]+\.xml$/.test(path)) continue;
    const xml = Buffer.from(part.buffer, part.byteOffset, part.length).toString();
    cells += checkSheetExtent(name, xml);
    if (cells > LIMITS.cells) throw overLimit(name, counted(LIMITS.cells, 'cell'));
    parts[path] = Buffer.from(withFailuresAsText(xml));
  }
  return readWorkbook(new Blob([zipSync(parts, { level: 0 }) as Uint8Array<ArrayBuffer>]), { trim: false });
}

/** The reader fills every gap, so a small file with one far cell would take all memory. Gives the cells that it would make. */
function checkSheetExtent(name: string, xml: string): number {
  let rows = 0;
  let columns = 0;
  let lastRow = 0;
  for (const [, letters, row, tail] of xml.matchAll(ADDRESS)) {
    lastRow = Math.max(lastRow, Number(row));
    // Formatting alone often reaches far beyond the table.
    if (!letters || tail?.endsWith('/')) continue;
    let column = 0;
    for (const letter of letters) column = column * 26 + Number.parseInt(letter, 36) - 9;
    rows = Math.max(rows, Number(row));
    columns = Math.max(columns, column);
  }
  checkExtent(name, lastRow > EXCEL_ROWS ? lastRow : rows, columns);
  return Math.max(rows * columns, lastRow);
}

/** The reader gives an error, or a formula with no result, as an empty cell, which would load unnoticed. */
function withFailuresAsText(xml: string): string {
  return xml
    .replace(/(<c [^<>]*\bt=)"e"/g, '$1"str"')
    .replace(FORMULA_ALONE, (whole, attributes: string) =>
      attributes.includes('t="str"') && whole.includes('<v')
        ? whole
        : `<c ${attributes.replace(/\bt="\w+"/, '')} t="str"><v>${NO_RESULT}</v></c>`,
    );
}

function toCell(value: unknown): Cell {
  if (typeof value === 'number') {
    return Number.isInteger(value) ? value : Number(value.toPrecision(EXCEL_DIGITS));
  }
  if (!(value instanceof Date)) return String(value ?? '');
  const moment = new Date(Math.round(value.getTime() / 1000) * 1000).toJSON() ?? '#NUM!';
  // A time of day is stored as a moment of the calendar's day zero.
  if (/^(1899-12-3[01]|1904-01-01)/.test(moment)) return moment.slice(11, 19);
  return moment.slice(0, 19).replace('T00:00:00', '').replace('T', ' ');
}
