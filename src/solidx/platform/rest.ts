import { InputError } from '../../runtime/errors.js';
import type { Project } from '../project.js';
import { apiPort, ENV_FILE, readEnv } from './env.js';
import { LOOPBACK } from './ports.js';

export const ADMIN_USER_KEY = 'SOLID_ADMIN_USERNAME';
export const ADMIN_PASSWORD_KEY = 'SOLID_ADMIN_PASSWORD';
export const FIRST_ADMIN = 'sa';

const REQUEST_LIMIT_MS = 60_000;

export interface Reply<Data = unknown> {
  ok: boolean;
  status: number;
  /** What SolidX's envelope holds. */
  data: Data;
  /** Why the request was refused; empty if it was not. */
  message: string;
}

export interface RestClient {
  /** `path` is below /api, such as `/lead?limit=1`. A refusal is a reply, not an exception. */
  request<Data = unknown>(method: string, path: string, body?: unknown): Promise<Reply<Data>>;
}

export interface AdminClient extends RestClient {
  token: string;
  user: { id: number; email: string };
}

/** The administrator's password is unknown, or the API refuses it. */
export class SignInError extends InputError {
  override readonly name: string = 'SignInError';
}

export function apiOrigin(project: Project): string {
  return `http://${LOOPBACK}:${apiPort(readEnv(project))}`;
}

/** A client that is signed in as the administrator. */
export async function signIn(project: Project, signal?: AbortSignal): Promise<AdminClient> {
  const env = readEnv(project);
  const username = env[ADMIN_USER_KEY] || FIRST_ADMIN;
  const password = env[ADMIN_PASSWORD_KEY];
  const remedy = `Set ${ADMIN_PASSWORD_KEY} (and ${ADMIN_USER_KEY}, for another user) in ${ENV_FILE}.`;
  if (!password) throw new SignInError(`The password of ${username} is not known. ${remedy}`);
  const reply = await restClient(project, { signal }).request<{
    accessToken: string;
    user: AdminClient['user'];
  }>('POST', '/iam/authenticate', { username, password });
  if (reply.ok) {
    const { accessToken: token, user } = reply.data;
    return { ...restClient(project, { token, signal }), token, user };
  }
  if (reply.status === 401) throw new SignInError(`The API refuses the password of ${username}. ${remedy}`);
  throw new Error(`Signing in as ${username} gave status ${reply.status}: ${reply.message}`);
}

export function restClient(project: Project, options: { token?: string; signal?: AbortSignal }): RestClient {
  const origin = apiOrigin(project);
  const { token, signal } = options;
  return {
    async request<Data>(method: string, path: string, body?: unknown): Promise<Reply<Data>> {
      const response = await fetch(`${origin}/api${path}`, {
        method,
        headers: {
          'content-type': 'application/json',
          // The API closes an idle connection after five seconds, unnoticed while we are busy with a large sheet.
          connection: 'close',
          ...(token && { authorization: `Bearer ${token}` }),
        },
        body: JSON.stringify(body),
        redirect: 'manual',
        signal: AbortSignal.any([AbortSignal.timeout(REQUEST_LIMIT_MS), ...(signal ? [signal] : [])]),
      }).catch((cause: unknown) => {
        signal?.throwIfAborted();
        throw new Error(`The API does not answer at ${origin}. Start it with "armature up".`, { cause });
      });
      const envelope = (await response.json().catch(() => ({}))) as Envelope<Data>;
      const { ok, status } = response;
      return {
        ok,
        status,
        data: envelope.data,
        message: ok ? '' : reasonIn(envelope) || response.statusText,
      };
    },
  };
}

interface Envelope<Data> {
  data: Data & { message?: unknown };
  message?: unknown;
  error?: unknown;
}

function reasonIn(envelope: Envelope<unknown>): string {
  const parts = [envelope.message, envelope.error, envelope.data?.message].flat();
  return [...new Set(parts.filter((part) => part && typeof part === 'string'))].join('; ');
}
