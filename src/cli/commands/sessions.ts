import { open, rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { exportSession, importSessions } from '../../runtime/archive.js';
import { forkSession } from '../../runtime/copy.js';
import { InputError, messageOf } from '../../runtime/errors.js';
import { formatTime } from '../../runtime/format.js';
import { findSession } from '../../runtime/store.js';
import { counted, plainText } from '../../runtime/text.js';
import { EXIT, type ExitStatus } from '../exit.js';
import { linesOf } from '../lines.js';
import { type CommonOptions, withApp } from '../options.js';
import { report } from '../output.js';

/** A command's whole output is one line, of up to three bytes a character. */
const LONGEST_LINE_MB = 256;
const CHARACTERS_A_WRITE = 65_536;
const EVERY_SESSION = { limit: 2 ** 31 - 1 };

export function listCommand(options: CommonOptions & { limit: number }): Promise<ExitStatus> {
  return withApp(options, async (app) => {
    const sessions = await app.listSessions({ limit: options.limit });
    if (options.json) {
      console.log(JSON.stringify(sessions));
      return EXIT.done;
    }
    if (sessions.length === 0) console.error('There are no sessions yet.');
    const folderWidth = sessions.reduce((widest, { folder }) => Math.max(widest, basename(folder).length), 0);
    const lines = sessions.map(({ id, status, updatedAt, folder, title }) =>
      [id, formatTime(updatedAt), status.padEnd(10), basename(folder).padEnd(folderWidth), title].join('  '),
    );
    if (lines.length > 0) console.log(plainText(lines.join('\n')));
    return EXIT.done;
  });
}

/** A session that cannot be read does not keep the others from being saved. */
export function exportCommand(
  given: string[],
  options: CommonOptions & { all?: boolean; output?: string },
): Promise<ExitStatus> {
  const { all = false, output } = options;
  if (all === given.length > 0) throw new InputError('Name the sessions to export, or give --all.');
  return withApp(options, async ({ store }) => {
    const sessions = await (all
      ? store.list(EVERY_SESSION)
      : Promise.all(given.map((id) => findSession(store, id))));
    let written = 0;
    async function* lines(): AsyncGenerator<string> {
      for (const { id } of sessions) {
        const exported = await exportSession(store, id).catch((error) => {
          console.error(plainText(`Left out ${id}: ${messageOf(error)}`));
          return [];
        });
        yield* gathered(exported);
        if (exported.length > 0) written++;
      }
    }
    if (output === undefined) await pipeline(lines, process.stdout, { end: false });
    else {
      await writeNewFile(output, lines());
      console.error(plainText(`Wrote ${counted(written, 'session')} to ${output}.`));
    }
    return written === sessions.length ? EXIT.done : EXIT.failed;
  });
}

export function importCommand(file: string, options: CommonOptions): Promise<ExitStatus> {
  return withApp(options, async ({ store }) => {
    const input = file === '-' ? process.stdin : (await opened(file, 'r')).createReadStream();
    const lines = linesOf(input, LONGEST_LINE_MB, 'Give a file that "armature sessions export" wrote.');
    for await (const imported of importSessions(store, lines)) {
      const { id, status, isOpen } = imported;
      const next = isOpen ? ` Its last request has not ended: armature resume ${id}` : '';
      report(
        options,
        imported,
        status === 'present'
          ? `${id} is in the store already, and was left as it is.`
          : `Imported ${id}.${next}`,
      );
    }
    return EXIT.done;
  });
}

export function forkCommand(given: string, options: CommonOptions & { turn?: number }): Promise<ExitStatus> {
  return withApp(options, async ({ store }) => {
    const parent = await findSession(store, given);
    const id = await forkSession(store, parent.id, { turns: options.turn });
    report(options, { id, forkedFrom: parent.id }, id);
    if (!options.json) console.error(`To go on in the fork: armature --resume ${id}`);
    return EXIT.done;
  });
}

export function deleteCommand(ids: string[], options: CommonOptions): Promise<ExitStatus> {
  return withApp(options, async ({ store }) => {
    const sessions = await Promise.all(ids.map((id) => findSession(store, id)));
    const shortened = sessions.find(({ id }) => !ids.includes(id));
    if (shortened) throw new InputError(`Deleting cannot be undone, so give the whole id: ${shortened.id}.`);
    for (const { id, title } of sessions) {
      await store.delete(id);
      report(options, { id, status: 'deleted' }, `Deleted ${id}: ${title}`);
    }
    return EXIT.done;
  });
}

function* gathered(lines: string[]): Generator<string> {
  let text = '';
  for (const line of lines) {
    text += line;
    if (text.length < CHARACTERS_A_WRITE) continue;
    yield text;
    text = '';
  }
  if (text) yield text;
}

async function writeNewFile(file: string, lines: AsyncIterable<string>): Promise<void> {
  const handle = await opened(file, 'wx');
  await pipeline(lines, handle.createWriteStream({ flush: true })).catch(async (error) => {
    await rm(file);
    throw new Error(`${file} could not be written: ${messageOf(error)}.`);
  });
}

function opened(file: string, flags: 'r' | 'wx'): ReturnType<typeof open> {
  return open(file, flags, 0o600).catch(({ code, message }: NodeJS.ErrnoException) => {
    throw new InputError(
      code === 'EEXIST'
        ? `${file} already exists. Give another name.`
        : `${file} cannot be opened: ${message}.`,
    );
  });
}
