import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readConfigFile } from '../../config/files.js';
import { childEnvironment } from '../../config/secrets.js';
import { InputError } from '../../runtime/errors.js';
import type { Terminal } from '../terminal/terminal.js';

/** The user's editor works on a private copy, so that nothing invalid reaches the real file. */
export async function editOutside(terminal: Terminal, text: string): Promise<string> {
  const isWindows = process.platform === 'win32';
  const editor = process.env.VISUAL || process.env.EDITOR || (isWindows ? 'notepad' : 'vi');
  const folder = await mkdtemp(join(tmpdir(), 'armature-'));
  const file = join(folder, 'settings.yaml');
  try {
    await writeFile(file, text, { mode: 0o600 });
    // The variable is a command line, as in "code --wait".
    const command = `${editor} "${isWindows ? '%ARMATURE_FILE%' : '$ARMATURE_FILE'}"`;
    const env = { ...childEnvironment(), ARMATURE_FILE: file };
    const [status] = await terminal.suspend(() =>
      once(spawn(command, { shell: true, stdio: 'inherit', env }), 'exit'),
    );
    if (status === 0) return readConfigFile(file) ?? text;
    throw new InputError(`"${editor}" failed, so nothing was changed. $VISUAL or $EDITOR names the editor.`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
