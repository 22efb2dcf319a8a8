import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { InputError } from '../runtime/errors.js';

/** All of a file or a pipe. One of over `megabytes` is refused before the rest is read. */
export function readBytes(file: string, megabytes: number, remedy: string): Buffer {
  const most = megabytes * 1e6;
  const tooLarge = (): InputError =>
    new InputError(`${file} is over the limit of ${megabytes} MB. ${remedy}`);
  const handle = openSync(file, 'r');
  try {
    const stats = fstatSync(handle);
    if (stats.size > most) throw tooLarge();
    // A pipe states no size. Memory that is never written to costs nothing.
    const bytes = Buffer.allocUnsafe(stats.isFile() ? stats.size : most + 1);
    let length = 0;
    for (let read = 1; read > 0; length += read)
      read = readSync(handle, bytes, length, bytes.length - length, null);
    if (length > most) throw tooLarge();
    return bytes.subarray(0, length);
  } finally {
    closeSync(handle);
  }
}
