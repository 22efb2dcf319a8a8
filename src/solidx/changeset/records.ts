import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../runtime/errors.js';
import { type Packed, packRecorded, unpackRecorded } from './packed.js';
import { CHANGESET_VERSION, type FileChanges, RECORDS } from './types.js';

/** Saved as `pending.json` before anything is touched. Renaming it to its number commits the change. */
export interface ChangeRecord {
  version: typeof CHANGESET_VERSION;
  writtenAt: string;
  createdFolders: string[];
  changeset: FileChanges;
}

type StoredRecord = Omit<ChangeRecord, 'changeset'> & { changeset: Packed<FileChanges> };

export function readChangeRecord(file: string): ChangeRecord {
  const record = JSON.parse(readFileSync(file, 'utf8')) as StoredRecord;
  checkVersion(record.version, file);
  return { ...record, changeset: unpackRecorded(record.changeset) };
}

export function recordText(record: ChangeRecord): string {
  return JSON.stringify({ ...record, changeset: packRecorded(record.changeset) } satisfies StoredRecord);
}

export function checkVersion(version: number, subject: string): void {
  if (version === CHANGESET_VERSION) return;
  throw new InputError(
    `${subject} is in format ${version}, which this Armature cannot read. Update Armature.`,
  );
}

export function recordFile(root: string, number: number): string {
  return join(root, RECORDS, `${String(number).padStart(6, '0')}.json`);
}

/** Latest first. */
export function recordNumbers(root: string): number[] {
  const names = existsSync(join(root, RECORDS)) ? readdirSync(join(root, RECORDS)) : [];
  return names
    .flatMap((name) => (/^\d+\.json$/.test(name) ? Number.parseInt(name, 10) : []))
    .sort((a, b) => b - a);
}

/** The changes that are in force, latest first: neither an undo nor undone. */
export function* changesInForce(root: string): Generator<ChangeRecord & { number: number }> {
  let below = Infinity;
  for (const number of recordNumbers(root)) {
    if (number >= below) continue;
    const record = readChangeRecord(recordFile(root, number));
    if (record.changeset.undoes) below = record.changeset.undoes;
    else yield { ...record, number };
  }
}
