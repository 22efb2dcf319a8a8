import { createHmac } from 'node:crypto';
import { InputError } from './errors.js';
import { finderOf } from './find-many.js';
import { formsOf } from './secret-forms.js';
import { SEAL, type Secrets } from './secrets.js';
import { REDACTED } from './text.js';
import { mapWrapped } from './wrapped-base64.js';

/** `show` is `find` with `[redacted]` in place of the secret, which may be only a part of it. */
export type Mask = [find: string, show: string];

const SEALED = /\[redacted:(?::|([0-9a-f]{16})\])/g;

/** `key` is asked for only when there is a secret to seal. */
export function knownSecrets(plain: Mask[], key: () => Buffer | string): Secrets {
  const tagOf = (form: string): string => createHmac('sha256', key()).update(form).digest('hex').slice(0, 16);
  // The longest secret is sealed first, so that one which starts it leaves none of it.
  const masks = plain
    .flatMap(([find, show]) => (show === REDACTED ? formsOf(find) : [find]).map((form): Mask => [form, show]))
    .sort((a, b) => hiddenLength(b) - hiddenLength(a));
  const forms = masks.map(([form]) => form);
  // Most strings of a run are keys and names, too short to hold a secret.
  const shortest = forms.reduce((least, { length }) => Math.min(least, length), Number.POSITIVE_INFINITY);
  let find: ReturnType<typeof finderOf> | undefined;
  const masksIn = (text: string): Mask[] => {
    if (text.length < shortest) return [];
    find ??= finderOf(forms);
    return find(text).map((place) => masks[place] as Mask);
  };
  const maskForms = (text: string): string => masked(text, masksIn(text));
  const unsealed = (_: string, tag?: string): string => {
    const found = tag ? forms.find((form) => tagOf(form) === tag) : SEAL;
    if (found) return found;
    throw new InputError(
      'A secret in this call has changed since it was made, or it was made on a machine with another ARMATURE_SEAL_KEY. Nothing was done. Make it again.',
    );
  };
  return {
    mask: (text) => (text.length < shortest ? text : maskForms(mapWrapped(text, maskForms))),
    seal(text) {
      // Text that only looks sealed gets a second colon, so that it comes back as it was.
      const escaped = text.includes(SEAL) ? text.replaceAll(SEAL, `${SEAL}:`) : text;
      return masksIn(escaped).reduce(
        (rest, [form]) => rest.replaceAll(form, `${SEAL}${tagOf(form)}]`),
        escaped,
      );
    },
    unseal: (text) => (text.includes(SEAL) ? text.replace(SEALED, unsealed) : text),
    settled: (text) => settledLength(text, forms),
  };
}

function hiddenLength([find, show]: Mask): number {
  return find.length - show.length + REDACTED.length;
}

/** Secrets that overlap become one mask: hiding them in turn would leave the rest of the second. */
function masked(text: string, masks: Mask[]): string {
  if (masks.length === 0) return text;
  const spans: [start: number, end: number][] = [];
  for (const mask of masks) {
    const [find, show] = mask;
    const lead = show.indexOf(REDACTED);
    for (let at = text.indexOf(find); at >= 0; at = text.indexOf(find, at + find.length))
      spans.push([at + lead, at + lead + hiddenLength(mask)]);
  }
  let shown = '';
  let reached = 0;
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= reached) shown += text.slice(reached, start) + REDACTED;
    reached = Math.max(reached, end);
  }
  return shown + text.slice(reached);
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
