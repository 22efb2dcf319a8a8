import { isOrdinaryText, LOOKS_LIKE_A_KEY } from '../config/secrets.js';
import type { Mask } from '../runtime/known-secrets.js';
import { REDACTED } from '../runtime/text.js';

const SECRET_NAME = /PASSWORD|PASSWD|SECRET|PEPPER|(^|_)(TOKEN|KEY|PASS)$/i;
/** SolidX has many settings about passwords, such as IAM_PASSWORD_LESS_REGISTRATION and PASSWORD_REGEX. */
const ABOUT_A_SECRET =
  /_(WHAT|ON|PAGE_URL|PATH|FILE|NAME|TYPE|TTL|EXPIRY|LENGTH|REGEX|MESSAGE|DESC|TEMPLATE)$|(PUBLIC|PUBLISHABLE|CACHE|PARTITION|SORT|ROUTING)_KEY$/i;
/** The name of a browser's entry or of a column, unless it is an Azure account's key. */
const NAME_OR_KEY = /(STORAGE|PRIMARY)_KEY$/i;
const SWITCH = /^(true|false|yes|no|on|off)$/i;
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
  const entries = Object.entries(env);
  // A development database's password is often the name of its user, and so of the project.
  const names = entries.flatMap(([name, value]) => (/_(USER|USERNAME|NAME|HOST)$/i.test(name) ? value : []));
  return [...others.map(anywhere), ...entries.flatMap((entry) => masksFor(entry, names))].sort(
    ([a], [b]) => b.length - a.length,
  );
}

function anywhere(secret: string): Mask {
  return [secret, REDACTED];
}

function masksFor([name, value]: [string, string], names: string[]): Mask[] {
  const isHarmless = NAME_OR_KEY.test(name) ? !LOOKS_LIKE_A_KEY.test(value) : ABOUT_A_SECRET.test(name);
  const isSecret = SECRET_NAME.test(name) && !isHarmless && !SWITCH.test(value);
  const secret = URL_PASSWORD.exec(value)?.[1] ?? (isSecret ? value : '');
  if (secret === '') return [];
  if (!isOrdinaryText(secret) && !names.includes(secret)) return [anywhere(secret)];
  // A password such as "postgres" is masked only where it is given away as one.
  const framed = (start: string, end: string): Mask => [start + secret + end, start + REDACTED + end];
  return [...['', '"', "'"].map((quote) => framed(`${name}=${quote}`, quote)), framed(':', '@')];
}
