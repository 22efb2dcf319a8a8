import { randomUUID } from 'node:crypto';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { strict } from 'chrono-node/en';
import * as z from 'zod';
import { readBytes } from '../config/read-bytes.js';
import { InputError, messageOf } from '../runtime/errors.js';
import { counted } from '../runtime/text.js';
import { checkedText, MEMORY_TYPES, type NewEntry } from './entry.js';

const LARGEST_FILE_MB = 200;
const MOST_LINES = 1_000_000;
const SPLIT_IT = 'Split it into smaller files.';
const FAULTS_SHOWN = 10;
/** As seconds this is the year 5138, and as milliseconds 1973. */
const MOST_SECONDS = 1e11;
const TYPE_FAULT = `type must be ${MEMORY_TYPES.join(', ')} or left out`;

const lineSchema = z.object(
  {
    text: z.string('it needs a "text"'),
    type: z.string(TYPE_FAULT).trim().toLowerCase().pipe(z.enum(MEMORY_TYPES, TYPE_FAULT)).nullish(),
    createdAt: z.union([z.string(), z.number()], 'createdAt must be a date').nullish(),
  },
  'it must be an object such as {"text": "…"}',
);

/** Reads JSON lines of `{text, type?, createdAt?}`, and refuses the file if any line is at fault. */
export function readMemoryFile(file: string): NewEntry[] {
  const source = randomUUID();
  const entries: NewEntry[] = [];
  const faults: string[] = [];
  for (const [at, line] of linesOf(file).entries()) {
    if (line.trim() === '') continue;
    try {
      entries.push({ ...entryOf(line), source });
    } catch (error) {
      if (faults.push(`Line ${at + 1}: ${messageOf(error)}`) === FAULTS_SHOWN) break;
    }
  }
  if (faults.length > 0) throw new InputError(`Nothing was imported from ${file}.\n${faults.join('\n')}`);
  return entries;
}

function linesOf(file: string): string[] {
  try {
    const text = legacyHookDecode(readBytes(file, LARGEST_FILE_MB, SPLIT_IT));
    if (text.includes('\uFFFD')) throw new Error('it is not saved as UTF-8');
    const lines = text.trimEnd().split(/\r\n?|\n/, MOST_LINES + 1);
    if (lines.length <= MOST_LINES) return lines;
    throw new InputError(`${file} is over the limit of ${counted(MOST_LINES, 'line')}. ${SPLIT_IT}`);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${file} cannot be imported: ${messageOf(error)}.`);
  }
}

function entryOf(line: string): NewEntry {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    throw new Error('it is not JSON. Write one whole object on each line.');
  }
  const { data, error } = lineSchema.safeParse(json);
  if (!data) throw new Error(`${error.issues.map(({ message }) => message).join('; ')}.`);
  const createdAt = data.createdAt ? timeOf(data.createdAt) : undefined;
  return {
    text: checkedText(data.text),
    type: data.type ?? (createdAt ? 'episodic' : 'semantic'),
    createdAt,
  };
}

function timeOf(given: string | number): number {
  const time = typeof given === 'number' ? given * (given < MOST_SECONDS ? 1000 : 1) : timeIn(given.trim());
  if (!Number.isNaN(new Date(time).getTime())) return Math.round(time);
  throw new Error(
    `createdAt ${JSON.stringify(given).slice(0, 60)} is not a clear date. Write it as 2026-03-25.`,
  );
}

function timeIn(text: string): number {
  // With no zone it is the user's own day, not the one in Greenwich.
  if (/^\d{4}-\d\d-\d\d($|[T ]\d)/.test(text)) return Date.parse(text.length > 10 ? text : `${text}T00:00`);
  const [, first, second] = /^(\d\d?)[/.-](\d\d?)[/.-]/.exec(text)?.map(Number) ?? [];
  if (first && second && first !== second && Math.max(first, second) <= 12) return Number.NaN;
  const [found] = strict.parse(text.slice(0, 100));
  return found?.start.isCertain('year') ? found.date().getTime() : Number.NaN;
}
