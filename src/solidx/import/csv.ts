import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import Papa from 'papaparse';
import { InputError } from '../../runtime/errors.js';
import { counted } from '../../runtime/text.js';
import { checkExtent, LIMITS, overLimit } from './limits.js';

const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE = { rows: 100, characters: 200_000 };

export function readCsv(name: string, bytes: Uint8Array): string[][] {
  const decoded = legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  if (decoded.includes('\0')) {
    throw new InputError(`${name} is neither CSV nor xlsx. Save it as "CSV UTF-8" or as an .xlsx workbook.`);
  }
  checkLines(name, decoded);
  const lines = decoded.replace(/\r\n?/g, '\n');
  const stated = /^"?sep=(.)"?[,;\t]*\n/i.exec(lines);
  const text = lines.slice(stated?.[0].length);
  const rows: string[][] = [];
  let width = 0;
  Papa.parse<string[]>(text, {
    delimiter: stated?.[1] ?? likeliestDelimiter(text),
    newline: '\n',
    // The fast mode splits the whole text first, before any limit can stop it.
    fastMode: false,
    step({ data, errors }) {
      rows.push(data);
      if (errors.length > 0) {
        throw new InputError(
          `${name}, row ${rows.length}: a quoted cell does not end where it should. Close the quote, and write a quote inside a cell as "".`,
        );
      }
      width = Math.max(width, data.length);
      checkExtent(name, rows.length - 1, width);
    },
  });
  return rows;
}

/** The parser builds a whole row before its width can be checked. */
function checkLines(name: string, text: string): void {
  const lineEnd = /\r\n?|\n|$/g;
  for (let start = 0, lines = 1; start < text.length; start = lineEnd.lastIndex, lines++) {
    if ((lineEnd.exec(text)?.index ?? 0) - start > LIMITS.lineLength)
      throw overLimit(name, `${counted(LIMITS.lineLength, 'character')} on one line`);
    if (lines > LIMITS.lines) throw overLimit(name, counted(LIMITS.lines, 'line'));
  }
}

/** The one that gives the most rows of one width. The parser's own guess is misled by titles and decimal commas. */
function likeliestDelimiter(text: string): string {
  const sample = text.slice(0, SAMPLE.characters);
  let best = { delimiter: ',', rows: 0, width: 0 };
  for (const delimiter of DELIMITERS) {
    const { data } = Papa.parse<string[]>(sample, { delimiter, newline: '\n', preview: SAMPLE.rows });
    const rowsOfWidth = new Map<number, number>();
    for (const { length: width } of data.filter((row) => row.length > 1)) {
      const rows = (rowsOfWidth.get(width) ?? 0) + 1;
      rowsOfWidth.set(width, rows);
      if (rows > best.rows || (rows === best.rows && width > best.width)) best = { delimiter, rows, width };
    }
  }
  return best.delimiter;
}
