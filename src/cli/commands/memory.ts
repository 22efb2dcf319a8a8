import { chalkStderr as style } from 'chalk';
import type { App } from '../../app/app.js';
import type { SearchMode } from '../../memory/collection.js';
import { describeEntry, type Entry, EVERYWHERE, type MemoryType } from '../../memory/entry.js';
import { InputError } from '../../runtime/errors.js';
import { counted, plainText } from '../../runtime/text.js';
import { EXIT, type ExitStatus } from '../exit.js';
import { linesOf } from '../lines.js';
import { type CommonOptions, withApp } from '../options.js';
import { report } from '../output.js';
import { Progress } from '../progress.js';

interface MemoryOptions extends CommonOptions {
  type?: MemoryType;
  project?: boolean;
  all?: boolean;
  by?: SearchMode;
  limit?: number;
}

export function addCommand(words: string[], options: MemoryOptions): Promise<ExitStatus> {
  return withMemory(options, (app) => add(app, words, options));
}

export function importCommand(file: string, options: MemoryOptions): Promise<ExitStatus> {
  return withMemory(options, (app) => importFile(app, file, options));
}

export function searchCommand(words: string[], options: MemoryOptions): Promise<ExitStatus> {
  return withMemory(options, (app, progress) => search(app, words, options, progress));
}

export function listCommand(options: MemoryOptions): Promise<ExitStatus> {
  return withMemory(options, (app) => list(app, options));
}

export function forgetCommand(ids: string[], options: MemoryOptions): Promise<ExitStatus> {
  return withMemory(options, (app) => forget(app, ids, options));
}

function withMemory(
  options: MemoryOptions,
  use: (app: App, progress: Progress) => Promise<void>,
): Promise<ExitStatus> {
  return withApp(options, async (app) => {
    const progress = new Progress();
    const { logLevel } = options;
    app.memory.listen({
      onProgress: (status) => (logLevel === 'info' || logLevel === 'debug') && progress.show(status),
      onNotice: (text) => logLevel !== 'error' && progress.print(plainText(text)),
    });
    await use(app, progress).finally(() => progress.stop());
    return EXIT.done;
  });
}

async function add(app: App, words: string[], options: MemoryOptions): Promise<void> {
  const entry = { text: words.join(' '), type: options.type, scope: scopeOf(app, options) };
  const [saved] = await app.memory.add([entry], app.folder);
  report(options, saved, `${saved?.isNew ? 'Remembered' : 'Already remembered'} as ${saved?.id}.`);
  if (app.settings.embeddings.provider !== 'local') await app.memory.index(app.folder);
}

async function importFile(app: App, file: string, options: MemoryOptions): Promise<void> {
  const { readMemoryFile } = await import('../../memory/import-file.js');
  const scope = scopeOf(app, options);
  const entries = readMemoryFile(file).map((entry) => ({ ...entry, scope }));
  const imported = (await app.memory.add(entries, app.folder)).filter(({ isNew }) => isNew).length;
  const repeats = entries.length - imported;
  const skipped = repeats > 0 ? `, and skipped ${counted(repeats, 'repeat')}` : '';
  report(options, { imported, repeats }, `Imported ${memories(imported)}${skipped}.`);
  await app.memory.index(app.folder);
}

async function search(app: App, words: string[], options: MemoryOptions, progress: Progress): Promise<void> {
  if (words.length === 0 && process.stdin.isTTY) {
    throw new InputError('There is nothing to search for. Give a query, or pipe in one on each line.');
  }
  const { by: mode, limit = 10 } = options;
  if (mode !== 'keyword') await app.memory.index(app.folder);
  progress.stop();
  const queries =
    words.length > 0 ? [words.join(' ')] : linesOf(process.stdin, 1, 'Give one query on each line.');
  for await (const query of queries) {
    const hits = await app.memory.search(query, app.folder, { limit, mode });
    const json = hits.map(({ id, text, score }) => ({ id, text, score: Number(score.toFixed(4)) }));
    report(options, json, table(hits) || 'No memory matches.');
  }
  const { searchedBy } = (!options.json && !mode && (await app.memory.describe(app.folder))) || {};
  if (searchedBy) console.error(style.dim(plainText(`Searched by ${searchedBy}`)));
}

async function list(app: App, options: MemoryOptions): Promise<void> {
  const entries = await app.memory.list(options.all ? undefined : app.folder, options.limit);
  const json = entries.map(({ id, text, type, scope, createdAt }) => ({
    id,
    text,
    type,
    project: scope === EVERYWHERE ? null : scope,
    createdAt: new Date(createdAt).toISOString(),
  }));
  report(options, json, table(entries) || 'There are no memories yet.');
}

async function forget(app: App, given: string[], options: MemoryOptions): Promise<void> {
  if (given.length > 0 === Boolean(options.all)) {
    throw new InputError('Give either the numbers that "armature memory list" shows, or --all.');
  }
  const ids = options.all ? (await app.memory.list(undefined)).map(({ id }) => String(id)) : given;
  if (options.all && !options.yes) {
    throw new InputError(
      `This forgets ${memories(ids.length)}, of every project, for good. Add --yes to do it.`,
    );
  }
  const { length: forgotten } = await app.memory.forget(ids);
  report(options, { forgotten }, `Forgot ${memories(forgotten)}.`);
}

function scopeOf(app: App, { project }: MemoryOptions): string {
  return project ? app.folder : EVERYWHERE;
}

function table(entries: readonly Entry[]): string {
  const width = entries.reduce((widest, { id }) => Math.max(widest, String(id).length), 0);
  return entries
    .map((entry) => {
      const { text, facts } = describeEntry(entry);
      return `${String(entry.id).padStart(width)}  ${text}  (${facts})`;
    })
    .join('\n');
}

function memories(count: number): string {
  return counted(count, 'memory', 'memories');
}
