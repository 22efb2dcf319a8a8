import { existsSync } from 'node:fs';
import { win32 } from 'node:path';
import { InputError } from '../../runtime/errors.js';

/** Approvals read a command as bash does, so no other shell can stand in. */
export function findBash(): string {
  if (process.platform !== 'win32') return 'bash';
  const found = gitBashPlaces(process.env).find(existsSync);
  if (found) return found;
  throw new InputError('Commands need bash. Install Git for Windows, which has it, or run Armature in WSL.');
}

/** The `bash` on Windows's PATH is usually WSL's, which has other paths and other programs. */
export function gitBashPlaces({ PATH = '', ProgramFiles, LOCALAPPDATA }: NodeJS.ProcessEnv): string[] {
  const onPath = PATH.split(win32.delimiter)
    .filter((folder) => win32.isAbsolute(folder) && win32.basename(folder).toLowerCase() === 'cmd')
    .map(win32.dirname);
  const usual = [ProgramFiles && `${ProgramFiles}\\Git`, LOCALAPPDATA && `${LOCALAPPDATA}\\Programs\\Git`];
  return [...onPath, ...usual].flatMap((git) => (git ? win32.join(git, 'bin', 'bash.exe') : []));
}
