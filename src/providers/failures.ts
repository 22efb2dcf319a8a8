import { PROVIDERS } from '../config/providers.js';
import { ContextOverflowError } from '../runtime/context/window.js';
import { messageOf } from '../runtime/errors.js';
import { ModelError } from '../runtime/model.js';
import { plainText } from '../runtime/text.js';
import type { Target } from './adapter.js';

const LONGEST_QUOTE = 400;
const DAILY_QUOTA = /per[ _-]?day|daily/i;
const NO_CREDIT =
  /insufficient_quota|credit balance|insufficient (credit|balance)|billing_(error|hard_limit)|credits are depleted|spend(ing)? (limit|cap)|usage limits/i;
const BAD_KEY = /API[ _]key[ _](not valid|invalid|expired)/i;
const TOO_LONG = /context[ _](length|window|size)|prompt is too long|input token count/i;
const STATED_WINDOW =
  /(?:maximum context length (?:is|of)|n_ctx\W+|context (?:size|window|length of)(?: is| only)*|tokens allowed|tokens >) ?\(?(\d{4,})/i;
/** For errors inside a stream, which carry no status. */
const PERMANENT = /invalid_request|authentication|permission|not_found/;
const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|ERR_INVALID_URL)$|CERT|SSL|TLS|SIGNATURE/;

/** An answer that is not a reply. `status` is absent for an error inside a stream. */
export function refusal(
  target: Target,
  status: number | undefined,
  body: string,
  headers?: Headers,
): ModelError {
  const { title, defaultModel, keyVariables } = PROVIDERS[target.provider];
  const who = serverName(target);
  const said = quote(target, messageIn(body));
  const fail = (cause: string, remedy: string, options = {}): ModelError =>
    new ModelError(
      [`${cause}${status ? ` (HTTP ${status})` : ''}.`, remedy, said && `It said: ${said}`]
        .filter(Boolean)
        .join(' '),
      options,
    );
  const passing = { retryable: true, retryAfterMs: statedDelay(body, headers) };

  if (status === 402 || NO_CREDIT.test(body)) {
    return fail(`The account at ${who} is out of credit`, 'Add credit, or choose another provider.');
  }
  if (status === 429 && DAILY_QUOTA.test(body)) {
    const remedy = 'Wait for it to reset, raise it, or choose another model.';
    return fail(`The daily quota for ${target.name} at ${who} is spent`, remedy);
  }
  if (status === 429) return fail(`${who} is limiting the rate of requests`, '', { ...passing, busy: true });
  if (status === 401 || BAD_KEY.test(body)) {
    return target.keySource
      ? fail(`${who} refused the API key`, `Check ${target.keySource}.`)
      : fail(`${who} wants an API key`, `Set ${keyVariables[0] ?? 'api_key in the settings'}.`);
  }
  if (status === 403) return fail(`${who} denied access to ${target.name}`, "Check the key's permissions.");
  if (status === 404) {
    if (!target.name) return fail(`${who} has no list of models`, 'Another program may be at that address.');
    const current = defaultModel ? `A current ${title} model is ${defaultModel}.` : 'Check the name.';
    const choose = target.provider === 'ollama' ? `Install it with "ollama pull ${target.name}".` : current;
    // Another company's server, or the user's own, has other models than OpenAI's.
    if (target.provider === 'openai' && !isOwnAddress(target)) {
      const remedy = 'Check the name, and base_url, which usually ends in /v1.';
      return fail(`${who} has no model ${target.name} at that address`, remedy);
    }
    const address = isOwnAddress(target) ? '' : ' Check base_url too.';
    return fail(`${who} has no model ${target.name}`, choose + address);
  }
  if (status === 413 || TOO_LONG.test(body)) {
    const remedy = 'Send less at a time, or choose a model with a larger context.';
    const { message } = fail(`The request is too long for ${target.name}`, remedy);
    return new ContextOverflowError(message, Number(STATED_WINDOW.exec(body)?.[1]) || undefined);
  }
  if (/more system memory|out of memory/i.test(body)) {
    return fail(
      `${who} has too little memory for ${target.name}`,
      'Lower context_length, or choose a smaller model.',
    );
  }
  if (status === 501) {
    return fail(`${who} does not offer that`, 'Start it with that feature on, or name another server.');
  }
  if (status === undefined ? !PERMANENT.test(body) : status === 408 || status >= 500) {
    return fail(`${who} failed to answer`, '', passing);
  }
  if (status && status < 400) {
    const location = headers?.get('location');
    const remedy = `Check base_url${location ? `: it redirects to ${quote(target, location)}` : ''}.`;
    return fail(`${who} did not answer as a model server does`, remedy);
  }
  return fail(`${who} refused the request`, '');
}

/** Whatever an SDK threw. The original is not kept as a cause, since it may hold the request's headers. */
export function thrownFailure(target: Target, error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  const { status, error: detail } = error as { status?: number; error?: unknown };
  const code = detail ? undefined : codeOf(error);
  if (!code) return refusal(target, status, detail ? JSON.stringify(detail) : messageOf(error));
  if (!UNREACHABLE.test(code)) {
    return new ModelError(`The connection to ${serverName(target)} was lost (${code}).`, { retryable: true });
  }
  const remedy =
    target.provider === 'ollama'
      ? 'Start it with "ollama serve", or check the address.'
      : 'Check the address and your network.';
  return new ModelError(`${serverName(target)} cannot be reached (${code}). ${remedy}`);
}

export function timedOut(target: Target, seconds: number): ModelError {
  return new ModelError(
    `${serverName(target)} sent nothing for ${seconds} s, which is the timeout. For a slow model, raise its timeout in the settings (models.default.timeout).`,
  );
}

function isOwnAddress({ provider, url }: Target): boolean {
  return new URL(url).origin === new URL(PROVIDERS[provider].url).origin;
}

export function serverName(target: Target): string {
  const { title } = PROVIDERS[target.provider];
  return isOwnAddress(target) ? title : `${new URL(target.url).host} (${target.provider})`;
}

/** The code of the network error beneath, if there is one. */
function codeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const { code } = error as NodeJS.ErrnoException;
  return codeOf(error.cause) ?? (typeof code === 'string' ? code : undefined);
}

function statedDelay(body: string, headers?: Headers): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const delays = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    Number.parseFloat(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? '') * 1000,
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
    Number.parseFloat(/(?:retry|try again) in ([\d.]+)s/i.exec(body)?.[1] ?? '') * 1000,
  ];
  const delay = delays.find(Number.isFinite);
  return delay === undefined ? undefined : Math.max(0, Math.ceil(delay));
}

function messageIn(body: string): string {
  try {
    const data = JSON.parse(body.slice(body.indexOf('{')));
    return [data.error?.message, data.error, data.message].find((each) => typeof each === 'string') ?? body;
  } catch {
    return /^\s*</.test(body) ? '' : body;
  }
}

// Some servers repeat the key that they refuse.
function quote({ api_key }: Target, text: string): string {
  const plain = plainText(text);
  const line = (api_key ? plain.replaceAll(api_key, '[key]') : plain).replace(/\s+/g, ' ').trim();
  return line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line;
}
