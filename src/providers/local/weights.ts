import { existsSync, readdirSync, statSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { cacheFolder } from '../../config/paths.js';
import { InputError } from '../../runtime/errors.js';
import { shortHash } from '../../runtime/hash.js';
import { bytesToFetch, download, exclusively, refusalOf, requireRoom } from '../download.js';
import type { Size } from '../window.js';
import {
  CATALOG,
  CONVERTED,
  fileOf,
  fitsMemory,
  folderOf,
  isInstalled,
  type Listed,
  listed,
  needsConverting,
} from './catalog.js';
import { Child } from './child.js';
import type { Conversion } from './convert.worker.js';
import { BYTES_PER_WEIGHT } from './quantise.js';
import { openCheckpoint } from './safetensors.js';

interface Work {
  signal: AbortSignal;
  onProgress(status: string): void;
}

/** A model's GGUF file, which may be yet to make. */
export interface Weights {
  name: string;
  file: string;
  /** Absent when only the file can tell. */
  size?: Size;
  /** Why this is not the usual model. */
  note?: string;
  install?(work: Work): Promise<void>;
}

/** `name` is one of the catalog's, a path, or empty for the best that this machine can have. */
export async function findWeights(name: string, env: NodeJS.ProcessEnv): Promise<Weights> {
  const model = name ? listed(name) : CATALOG.find((each) => isInstalled(each, env));
  if (model) return fromHub(model, env);
  if (name) return fromDisk(name, env);
  const [usual, smaller] = CATALOG;
  const obstacle = await obstacleTo(usual, env);
  if (!obstacle) return fromHub(usual, env);
  return { ...fromHub(smaller, env), note: `Using ${smaller.name} in place of ${usual.name}: ${obstacle}.` };
}

export async function obstacleTo(model: Listed, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  if (isInstalled(model, env)) return undefined;
  return fitsMemory(model) ? refusalOf(model.source, env) : 'this machine has too little memory for it';
}

function fromHub(model: Listed, env: NodeJS.ProcessEnv): Weights {
  const { name, source, parameters = 0 } = model;
  const [folder, file] = [folderOf(model, env), fileOf(model, env)];
  const other = CATALOG.find((each) => each !== model)?.name;
  const fetch = (work: Work): Promise<void> =>
    download(source, folder, { ...work, env, title: name, remedy: `choose local/${other}` });
  if (!needsConverting(model)) return { name, file, size: model, install: fetch };

  const install = (work: Work): Promise<void> =>
    makeOnce(file, name, work, async () => {
      await requireRoom(folder, bytesToFetch(source, folder) + parameters * BYTES_PER_WEIGHT, name);
      await fetch(work);
      await convert({ folder, file, title: name }, work);
      await Promise.all(source.files.map(({ path }) => rm(join(folder, path))));
    });
  return { name, file, size: model, install };
}

function fromDisk(name: string, env: NodeJS.ProcessEnv): Weights {
  const path = resolve(name.replace(/^~(?=$|[\\/])/, homedir()));
  if (!existsSync(path)) {
    const names = CATALOG.map((model) => model.name).join(', ');
    throw new InputError(
      `There is no local model ${name}. Name one of ${names}, or the path of a GGUF file or of a model's folder.`,
    );
  }
  if (!statSync(path).isDirectory()) return { name, file: path };
  // Later parts of a split file are found from its first, and a projector serves only images.
  const files = readdirSync(path).filter(
    (each) => /\.gguf$/i.test(each) && !/^mmproj|-(?!00001)\d{5}-of-\d{5}\./i.test(each),
  );
  if (files.length > 1) throw new InputError(`${path} holds several models. Name one: ${files.join(', ')}.`);
  if (files[0]) return { name, file: join(path, files[0]) };

  const { size, fingerprint } = openCheckpoint(path);
  const title = basename(path);
  const key = shortHash(fingerprint);
  const file = join(cacheFolder(env), 'models', 'converted', `${title}-${key}`, CONVERTED);
  const install = (work: Work): Promise<void> =>
    makeOnce(file, title, work, async () => {
      await requireRoom(dirname(file), size.parameters * BYTES_PER_WEIGHT, title);
      await convert({ folder: path, file, title }, work);
    });
  return { name, file, size, install };
}

async function makeOnce(file: string, title: string, work: Work, make: () => Promise<void>): Promise<void> {
  // The download locks the file's own folder, so this takes the one above.
  await mkdir(dirname(file), { recursive: true });
  await exclusively(dirname(dirname(file)), { ...work, title }, async () => {
    if (!existsSync(file)) await make();
  });
}

async function convert(job: Conversion, { signal, onProgress }: Work): Promise<void> {
  const child = new Child('convert.worker.js');
  try {
    await child.ask(job, { signal, onStatus: onProgress });
  } finally {
    await child.stop();
    await rm(`${job.file}.part`, { force: true });
  }
}
