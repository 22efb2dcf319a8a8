import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Context } from 'hono';
import { InputError } from '../../runtime/errors.js';
import { KEY_HEADER, type KeyCheck, type KeyHolder } from '../keys/keys.js';
import { clientAddress } from './app.js';
import { isLoopback } from './origin.js';
import { PerMinute } from './rate.js';
import { Refusal } from './refusal.js';

const WRONG_SECRETS_A_MINUTE = 10;
const SHORTEST_WIDE_TOKEN = 16;
/** Keys, access tokens and made-up tokens are this long, so a neighbour's guesses never lock out their holders. */
const UNGUESSABLE = 32;
/** A browser's WebSocket can set no header but its subprotocols, and a URL would end up in logs. */
const SECRET_PROTOCOL = /(?:^|,)\s*bearer\.([\w-]+)/;

export interface ServerToken {
  value: string;
  /** It was made up, so it has to be shown. */
  madeUp: boolean;
}

/** `hasKeys` says that SolidX API keys can let people in, so a wide bind is of use with no token set. */
export function serverToken(
  { host, token }: { host: string; token?: string | undefined },
  env: NodeJS.ProcessEnv,
  hasKeys: boolean,
): ServerToken {
  const chosen = token || env.ARMATURE_TOKEN?.trim();
  if (!isLoopback(host) && (chosen ? chosen.length < SHORTEST_WIDE_TOKEN : !hasKeys)) {
    throw new InputError(
      `Listening on ${host} lets other machines in. Set ARMATURE_TOKEN to a secret of ${SHORTEST_WIDE_TOKEN} characters or more${chosen ? '' : ', or DATABASE_URL for SolidX API keys'}, or use --host 127.0.0.1.`,
    );
  }
  return { value: chosen || randomBytes(24).toString('base64url'), madeUp: !chosen };
}

export function presentedSecret({ req }: Context): string | undefined {
  const encoded = SECRET_PROTOCOL.exec(req.header('sec-websocket-protocol') ?? '')?.[1];
  return (
    req.header(KEY_HEADER) ||
    /^Bearer +(.+)$/i.exec(req.header('authorization') ?? '')?.[1] ||
    (encoded && Buffer.from(encoded, 'base64url').toString())
  );
}

/** Tells who is calling, and bounds guessing. */
export class Login {
  /** A client that keeps sending one stale secret is not guessing, and must not lock out its neighbours. */
  private readonly wrong = new PerMinute(() => new Set<string>());
  private readonly token: Buffer;

  constructor(token: string) {
    this.token = digest(token);
  }

  /**
   * Returns `'token'` for the server's token. Any other secret goes to `checkKey`, which returns its holder, or
   * nothing if it is unknown, or throws a `Refusal` of its own.
   */
  async identify<Holder>(
    c: Context,
    checkKey: (secret: string) => Promise<Holder | undefined>,
    secret = presentedSecret(c),
  ): Promise<Holder | 'token'> {
    if (!secret) {
      throw unauthorized(`Send the server's token as a Bearer token, or a SolidX API key as ${KEY_HEADER}.`);
    }
    const wrong = secret.length < UNGUESSABLE ? this.wrong.of(clientAddress(c)) : undefined;
    if (wrong && wrong.size >= WRONG_SECRETS_A_MINUTE)
      throw this.wrong.refusal('Too many wrong tokens or keys.');
    const given = digest(secret);
    if (timingSafeEqual(given, this.token)) return 'token';
    const holder = await checkKey(secret);
    if (holder !== undefined) return holder;
    wrong?.add(given.toString('base64'));
    throw unauthorized('The token or API key is wrong, expired or revoked.');
  }
}

/** Nothing for a key that is no good, which then counts as a guess. */
export function holderIn(check: KeyCheck, tell: (message: string) => void): KeyHolder | undefined {
  if (check.status === 'forbidden') throw new Refusal(403, check.reason);
  if (check.status === 'unavailable') cannotCheck(check.reason, tell);
  return check.status === 'accepted' ? check.holder : undefined;
}

/** The cause names addresses, which are not for strangers. */
export function cannotCheck(cause: string, tell: (message: string) => void): never {
  tell(cause);
  throw new Refusal(503, 'Logins cannot be checked just now.', { 'Retry-After': '5' });
}

function unauthorized(message: string): Refusal {
  return new Refusal(401, message, { 'WWW-Authenticate': 'Bearer' });
}

function digest(secret: string): Buffer {
  return hash('sha256', secret, 'buffer');
}
