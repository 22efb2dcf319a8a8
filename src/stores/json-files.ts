import { closeSync, fsyncSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { replaceFile } from '../config/replace-file.js';

export const PRIVATE_FILE = 0o600;

export function readIfThere(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/** Whole or not at all, and there after a power cut. */
export function save(file: string, text: string): void {
  makeFolder(dirname(file));
  replaceFile(file, text, PRIVATE_FILE);
  syncFolder(dirname(file));
}

export function makeFolder(folder: string): void {
  const topmost = mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (topmost) syncFolder(dirname(topmost));
}

/** A new name is on the disk only once its folder is. Windows cannot open a folder, and does not need this. */
function syncFolder(folder: string): void {
  if (process.platform === 'win32') return;
  const handle = openSync(folder, 'r');
  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}
