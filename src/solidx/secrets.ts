import type { Mask } from '../runtime/known-secrets.js';
import { REDACTED } from '../runtime/text.js';

const SECRET_NAME = /PASSWORD|PASSWD|SECRET|PEPPER|(^|_)(TOKEN|KEY|PASS)$/i;
const URL_PASSWORD = /^\w[\w+]*:\/\/[^:/]*:(.+)@/;

/** The text without the secrets among a project's `.env` values, or any of `others`. */
export function withoutSecrets(
  text: string,
  env: Record<string, string>,
  others: readonly string[] = [],
): string {
  return masksOf(env, others).reduce((masked, [find, show]) => masked.replaceAll(find, () => show), text);
}

/** Longest first, so that a secret holding another is masked whole. */
export function masksOf(env: Record<string, string>, others: readonly string[] = []): Mask[] {
  return [...others.map(anywhere), ...Object.entries(env).flatMap(masksFor)].sort(
    ([a], [b]) => b.length - a.length,
  );
}

function anywhere(secret: string): Mask {
  return [secret, REDACTED];
}

function masksFor([name, value]: [string, string]): Mask[] {
  const secret = URL_PASSWORD.exec(value)?.[1] ?? (SECRET_NAME.test(name) ? value : '');
  if (secret === '') return [];
  if (!couldBeOrdinaryText(secret)) return [anywhere(secret)];
  // A password such as "postgres" is masked only where it is given away as one.
  const framed = (start: string, end: string): Mask => [start + secret + end, start + REDACTED + end];
  return [...['', '"', "'"].map((quote) => framed(`${name}=${quote}`, quote)), framed(':', '@')];
}

function couldBeOrdinaryText(secret: string): boolean {
  return secret.length < 8 || /^[a-z]{1,12}$/i.test(secret);
}
