import { createHmac } from 'node:crypto';
import { InputError } from './errors.js';
import { finderOf } from './find-many.js';
import { formsOf } from './secret-forms.js';
import { SEAL, type Secrets } from './secrets.js';
import { REDACTED } from './text.js';

export type Mask = [find: string, show: string];

const SEALED = /\[redacted:(?::|([0-9a-f]{16})\])/g;
const WRAPPED_BASE64 = /^(?:[A-Za-z0-9+/]{60,76}\r?\n){1,2000}[A-Za-z0-9+/=]*/gm;

/** `key` is asked for only when there is a secret to seal. */
export function knownSecrets(plain: Mask[], key: () => Buffer | string): Secrets {
  const tagOf = (form: string): string => createHmac('sha256', key()).update(form).digest('hex').slice(0, 16);
  const masks = plain
    .flatMap(([find, show]) => (show === REDACTED ? formsOf(find) : [find]).map((form): Mask => [form, show]))
    .sort(([a], [b]) => b.length - a.length);
  const forms = masks.map(([form]) => form);
  // Most strings of a run are keys and names, too short to hold a secret.
  const shortest = forms.at(-1)?.length ?? Number.POSITIVE_INFINITY;
  let find: ReturnType<typeof finderOf> | undefined;
  const replaced = (text: string, by: (mask: Mask) => string): string => {
    find ??= finderOf(forms);
    return find(text).reduce((rest, place) => {
      const mask = masks[place] as Mask;
      return rest.replaceAll(mask[0], () => by(mask));
    }, text);
  };
  const maskForms = (text: string): string => replaced(text, ([, show]) => show);
  const maskUnwrapped = (block: string): string => {
    const whole = block.replace(/\r?\n(?!$)/g, '');
    const masked = maskForms(whole);
    return masked === whole ? block : masked;
  };
  const unsealed = (_: string, tag?: string): string => {
    const found = tag ? forms.find((form) => tagOf(form) === tag) : SEAL;
    if (found) return found;
    throw new InputError(
      'A secret in this call has changed since it was made, or it was made on a machine with another ARMATURE_SEAL_KEY. Nothing was done. Make it again.',
    );
  };
  return {
    mask: (text) => (text.length < shortest ? text : maskForms(text.replace(WRAPPED_BASE64, maskUnwrapped))),
    seal(text) {
      // Text that only looks sealed gets a second colon, so that it comes back as it was.
      const escaped = text.includes(SEAL) ? text.replaceAll(SEAL, `${SEAL}:`) : text;
      return escaped.length < shortest ? escaped : replaced(escaped, ([form]) => `${SEAL}${tagOf(form)}]`);
    },
    unseal: (text) => (text.includes(SEAL) ? text.replace(SEALED, unsealed) : text),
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
