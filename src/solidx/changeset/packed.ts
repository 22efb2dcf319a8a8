// A change holds each file twice over, and a large module's metadata is megabytes. Stored whole, one new field
// would add that much to the session and to the project's records.
import { deflateSync, inflateSync } from 'node:zlib';
import { shortHash } from '../../runtime/hash.js';
import { readExact, realPathInside, staleError } from './files.js';
import { type Piece, piecesOf } from './hunks.js';
import type { FileChange, FileChanges } from './types.js';

const LARGEST_UNPACKED = 100_000;

interface PackedFile {
  path: string;
  /** What the text before the change is found again from. */
  source: string;
  pieces: Piece[];
}

export type Packed<Changes extends FileChanges> = Omit<Changes, 'files'> & {
  files: (FileChange | PackedFile)[];
};

/** For a change that waits for approval, while the files are still on disk as they were. */
export function packPreviewed<Changes extends FileChanges>(changes: Changes): Packed<Changes> {
  return pack(changes, shortHash);
}

export function unpackPreviewed(root: string, packed: Packed<FileChanges>): FileChanges {
  return unpack(packed, ({ path, source }) => {
    const text = readExact(realPathInside(root, path));
    if (text === null || shortHash(text) !== source) throw staleError([path]);
    return text;
  });
}

export function packRecorded(changes: FileChanges): Packed<FileChanges> {
  return pack(changes, (text) => deflateSync(text, { level: 1 }).toString('base64'));
}

export function unpackRecorded(packed: Packed<FileChanges>): FileChanges {
  return unpack(packed, ({ source }) => inflateSync(Buffer.from(source, 'base64')).toString());
}

function pack<Changes extends FileChanges>(
  changes: Changes,
  keep: (text: string) => string,
): Packed<Changes> {
  const files = changes.files.map((file) => {
    const { path, before, after } = file;
    if (before === null || after === null || before.length <= LARGEST_UNPACKED) return file;
    return { path, source: keep(before), pieces: piecesOf(before, after) };
  });
  return { ...changes, files };
}

function unpack(packed: Packed<FileChanges>, recall: (file: PackedFile) => string): FileChanges {
  const files = packed.files.map((file): FileChange => {
    if (!('pieces' in file)) return file;
    const before = recall(file);
    const parts = file.pieces.map((piece) => (typeof piece === 'string' ? piece : before.slice(...piece)));
    return { path: file.path, before, after: parts.join('') };
  });
  return { ...packed, files };
}
