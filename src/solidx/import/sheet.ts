import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { InputError, messageOf } from '../../runtime/errors.js';
import { counted } from '../../runtime/text.js';
import { type Cell, type Column, quoted, type Row, type Sheet } from './cells.js';
import { readCsv } from './csv.js';
import { LIMITS, overLimit } from './limits.js';

/** The columns that a file of refused rows adds to the original's. */
export const REFUSAL_TITLES = ['Refused row', 'Refused because'];

const ROWS_SEARCHED_FOR_HEADER = 50;
const HEADER_FULLNESS = 0.7;
const TOTAL = /^((grand|sub)[ -]?)?(totals?|sum|summe|gesamt|totaal|totale)( \(.*\))? ?:?$/i;
const OLD_OR_LOCKED_WORKBOOK = 'd0cf11e0';
const ZIP = '504b0304';

/** Reads the table in a CSV or xlsx file. `digest` changes when the file does. */
export async function readSheet(file: string, sheetName?: string): Promise<Sheet & { digest: string }> {
  const name = basename(file);
  const bytes = await readBytes(file);
  const signature = bytes.toString('hex', 0, 4);
  if (signature === OLD_OR_LOCKED_WORKBOOK) {
    throw new InputError(`${name} is an .xls workbook, or has a password. Save it as .xlsx without one.`);
  }
  const { grid, notes } =
    signature === ZIP
      ? await (await import('./xlsx.js')).readXlsx(name, bytes, sheetName)
      : { grid: readCsv(name, bytes), notes: [] };
  return { ...findTable(name, grid, notes), digest: createHash('sha256').update(bytes).digest('hex') };
}

async function readBytes(file: string): Promise<Buffer> {
  const unreadable = (error: unknown): never => {
    throw new InputError(`Cannot read ${file} (${messageOf(error)}). Name a CSV or xlsx file.`);
  };
  const stats = await stat(file).catch(unreadable);
  if (!stats.isFile()) unreadable('it is not a file');
  if (stats.size > LIMITS.fileBytes) throw overLimit(basename(file), `${LIMITS.fileBytes / 1e6} MB`);
  return readFile(file).catch(unreadable);
}

function findTable(name: string, grid: Cell[][], notes: string[]): Sheet {
  const all = grid
    .map((cells, index): Row => ({ number: index + 1, cells: cells.map(tidy) }))
    .filter(({ cells }) => cells.some(isFilled));
  const start = all[0]?.cells[0] === REFUSAL_TITLES[0] ? 0 : headerIndex(all);
  const header = all[start];
  if (!header) throw new InputError(`${name} is empty. Its first row should name the columns.`);
  if (start > 0) notes.push(`The header is row ${header.number}; what is above it is left out.`);

  const body = all.slice(start + 1);
  const rows = body.filter(({ cells }) => header.cells.some((title, index) => title !== cells[index]));
  if (rows.length < body.length) {
    notes.push(`Left out: ${counted(body.length - rows.length, 'repeat')} of the header.`);
  }
  const isRefusals = REFUSAL_TITLES.every((title, index) => header.cells[index] === title);
  markStrays(rows, header.cells.length, isRefusals ? REFUSAL_TITLES.length : 0);

  const columns = header.cells.flatMap((cell, index): Column[] => {
    const title = String(cell).replace(/\s+/g, ' ');
    if (REFUSAL_TITLES.includes(title)) return [];
    const isUsed = title || rows.some(({ cells }) => isFilled(cells[index] ?? ''));
    return isUsed ? [{ title: title || `Column ${index + 1}`, index }] : [];
  });
  if (isRefusals) {
    for (const row of rows) row.cells = row.cells.map(withoutFormulaGuard);
    for (const column of columns) column.title = String(withoutFormulaGuard(column.title));
  }
  return { columns, width: header.cells.length, rows, notes };
}

function tidy(cell: Cell): Cell {
  if (typeof cell !== 'string') return cell;
  const text = cell.trim();
  // ="007" is how exports keep a spreadsheet from dropping the zeros.
  return text[0] === '=' ? text.replace(/^="([^"]*)"$/, '$1') : text;
}

function withoutFormulaGuard(cell: Cell): Cell {
  return typeof cell === 'string' ? cell.replace(/^'(?='*[=+\-@])/, '') : cell;
}

function isFilled(cell: Cell): boolean {
  return cell !== '';
}

/** The first row that is about as full as the table; a title has fewer cells. */
function headerIndex(rows: Row[]): number {
  const counts = rows.slice(0, ROWS_SEARCHED_FOR_HEADER).map(({ cells }) => cells.filter(isFilled).length);
  // The second fullest, since one broken row can be wider than the table.
  const [fullest = 0, width = fullest] = counts.toSorted((a, b) => b - a);
  return counts.findIndex((count) => count >= width * HEADER_FULLNESS);
}

function markStrays(rows: Row[], width: number, firstColumn: number): void {
  for (const row of rows) {
    if (row.cells.findLastIndex(isFilled) < width) continue;
    row.fault = `it has ${row.cells.length} cells and the header has ${width}; quote the cell that holds a separator`;
  }
  for (let index = rows.length - 1; index >= 0; index--) {
    const row = rows[index] as Row;
    const [first = '', ...others] = row.cells.slice(firstColumn).filter(isFilled);
    const isTotal = TOTAL.test(String(first));
    const standsApart = row.number - (rows[index - 1] ?? row).number > 1;
    const isNote = width > 2 && others.length === 0 && (standsApart || row.cells.length === 1);
    if (!isTotal && !isNote) return;
    row.fault = `${quoted(first)} looks like a ${isTotal ? 'total' : 'note'} under the table; delete the row, or move it up if it is a record`;
  }
}
