import { createHmac, randomBytes } from 'node:crypto';
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { holdsSecrets } from '../config/secrets.js';
import { InputError } from '../runtime/errors.js';
import { SEAL, type Secrets } from '../runtime/secrets.js';
import { REDACTED } from '../runtime/text.js';
import { type Mask, masksOf } from '../solidx/secrets.js';
import { formsOf } from './secret-forms.js';

const ENV_FOLDERS = ['.', 'solid-api', 'solid-ui'];
const SEALED = /\[redacted:(?::|([0-9a-f]{16})\])/g;
const WRAPPED_BASE64 = /^(?:[A-Za-z0-9+/]{60,76}\r?\n){1,2000}[A-Za-z0-9+/=]*/gm;

/** Armature's own secrets, and those in the `.env` files of a folder as they are now. */
export function createSecrets(own: readonly string[], home: string): (folder: string) => Secrets {
  const byFolder = new Map<string, { watched: string[]; stamp: string; secrets: Secrets }>();
  let key: Buffer | undefined;
  const tagOf = (secret: string): string => {
    key ??= sealKey(home);
    return createHmac('sha256', key).update(secret).digest('hex').slice(0, 16);
  };
  return (folder) => {
    const known = byFolder.get(folder);
    if (known && known.stamp === stampOf(known.watched)) return known.secrets;
    const folders = ENV_FOLDERS.map((name) => join(folder, name));
    const files = folders.flatMap(envFilesIn);
    const watched = [...folders, ...files];
    const stamp = stampOf(watched);
    const secrets = secretsFrom([...masksOf({}, own), ...files.flatMap(masksInFile)], tagOf);
    byFolder.set(folder, { watched, stamp, secrets });
    return secrets;
  };
}

function secretsFrom(plain: Mask[], tagOf: (secret: string) => string): Secrets {
  const masks = plain
    .flatMap(([find, show]) => (show === REDACTED ? formsOf(find) : [find]).map((form): Mask => [form, show]))
    .sort(([a], [b]) => b.length - a.length);
  const forms = masks.map(([form]) => form);
  const replaced = (text: string, by: (mask: Mask) => string): string =>
    masks.reduce(
      (rest, mask) => (rest.includes(mask[0]) ? rest.replaceAll(mask[0], () => by(mask)) : rest),
      text,
    );
  const maskForms = (text: string): string => replaced(text, ([, show]) => show);
  const maskUnwrapped = (block: string): string => {
    const whole = block.replace(/\r?\n(?!$)/g, '');
    const masked = maskForms(whole);
    return masked === whole ? block : masked;
  };
  return {
    mask: (text) => (masks.length === 0 ? text : maskForms(text.replace(WRAPPED_BASE64, maskUnwrapped))),
    // Text that only looks sealed gets a second colon, so that it comes back as it was.
    seal: (text) => replaced(text.replaceAll(SEAL, `${SEAL}:`), ([form]) => `${SEAL}${tagOf(form)}]`),
    unseal: (text) =>
      text.replace(SEALED, (_, tag?: string) => {
        const found = tag ? forms.find((form) => tagOf(form) === tag) : SEAL;
        if (found) return found;
        throw new InputError(
          'A secret in this call has changed since it was made, so nothing was done. Make it again.',
        );
      }),
    settled: (text) => settledLength(text, forms),
  };
}

/** Up to the first place where a secret may be starting, or to the start of a whole one that lies across that. */
function settledLength(text: string, forms: string[]): number {
  let length = text.length;
  for (const form of forms) {
    const first = form.charAt(0);
    let start = text.indexOf(first, text.length - form.length + 1);
    while (start >= 0 && !form.startsWith(text.slice(start))) start = text.indexOf(first, start + 1);
    if (start >= 0) length = Math.min(length, start);
  }
  while (length > 0 && length < text.length) {
    const across = forms.map((form) => text.indexOf(form, length - form.length + 1));
    const earliest = Math.min(length, ...across.filter((start) => start >= 0));
    if (earliest === length) break;
    length = earliest;
  }
  return length;
}

function envFilesIn(folder: string): string[] {
  return orNone(() => readdirSync(folder))
    .filter(holdsSecrets)
    .map((name) => join(folder, name));
}

function masksInFile(file: string): Mask[] {
  return orNone(() =>
    statSync(file).isFile() ? masksOf(parse(new TextDecoder().decode(readFileSync(file)))) : [],
  );
}

function stampOf(paths: string[]): string {
  const versionOf = (path: string): unknown[] => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return [stats?.mtimeMs, stats?.size];
  };
  return paths.map((path) => orNone(() => versionOf(path))).join();
}

/** What this process cannot read, no tool of it can print. */
function orNone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/** Without it, whoever reads the store could test guesses against a reference. */
function sealKey(home: string): Buffer {
  const file = join(home, 'seal.key');
  if (!existsSync(file)) {
    const draft = `${file}.${process.pid}`;
    mkdirSync(home, { recursive: true, mode: 0o700 });
    writeFileSync(draft, randomBytes(32), { mode: 0o600 });
    try {
      // Unlike a rename, a link never replaces the key that another process has just made.
      linkSync(draft, file);
    } catch (error) {
      if (!existsSync(file)) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(file);
}
