import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/**
 * Writes a file wholly or not at all, through any link. The libraries for this hook the process's signals and
 * raise them again, so that the first Ctrl+C would end Armature before it had tidied up.
 */
export function replaceFile(path: string, content: string | Uint8Array, mode?: number): void {
  const file = existsSync(path) ? realpathSync(path) : path;
  const draft = `${file}.${process.pid}.tmp`;
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(draft, content, { mode, flush: true });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
