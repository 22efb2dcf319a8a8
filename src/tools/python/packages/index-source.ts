import { Parser } from 'htmlparser2';
import { memoize } from 'lodash-es';
import { fetch } from 'undici';
import * as z from 'zod';
import { dispatcherFor } from '../../../providers/transport.js';
import { InputError, messageOf } from '../../../runtime/errors.js';
import { bodyOf } from '../../web/http.js';
import { MIB, WHEELS_LIMIT } from '../limits.js';
import type { IndexAddress } from './index-url.js';
import { inRange } from './requirement.js';
import type { Source } from './solve.js';
import { type Release, releaseOf, sha256Of } from './wheel.js';

const ACCEPT = 'application/vnd.pypi.simple.v1+json, text/html;q=0.5';
const REQUEST_SECONDS = 120;

const pageSchema = z.object({
  files: z.array(
    z.object({
      filename: z.string(),
      url: z.string(),
      hashes: z.object({ sha256: z.string().optional() }),
      'requires-python': z.string().nullish(),
      yanked: z.union([z.boolean(), z.string()]).nullish(),
    }),
  ),
});

type Page = z.infer<typeof pageSchema>;

interface Link extends Release {
  url: string;
}

export interface IndexOptions {
  python: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onStatus(text: string): void;
}

/** An index that speaks the simple repository API, in JSON or HTML. */
export function indexSource(index: IndexAddress, options: IndexOptions): Source<Link> {
  return {
    releases: memoize(async (name: string) => {
      const { body, type, url } = await get(`${index.url}${name}/`, name, index, options);
      const { files } = type.includes('json')
        ? pageSchema.parse(JSON.parse(String(body)))
        : pageOf(String(body));
      return files.flatMap((file) => {
        const release = releaseOf(name, file.filename, file.hashes.sha256?.toLowerCase() ?? '');
        const usable = release && !file.yanked && inRange(options.python, file['requires-python'] ?? '');
        return usable ? [{ ...release, url: new URL(file.url, url).href }] : [];
      });
    }),
    async bytes({ url, filename, sha256 }) {
      if (!sha256) throw new Error(`The index gives no SHA-256 for ${filename}, so it was not installed.`);
      options.onStatus(`Downloading ${filename}`);
      const { body } = await get(url, filename, index, options);
      if (sha256Of(body) === sha256) return body;
      throw new Error(`${filename} does not match the hash that the index gives, so it was not installed.`);
    },
  };
}

function pageOf(html: string): Page {
  const files: Page['files'] = [];
  new Parser({
    onopentag(tag, { href, 'data-requires-python': python, 'data-yanked': yanked }) {
      if (tag !== 'a' || !href) return;
      const [url = '', sha256] = href.split('#sha256=');
      const filename = decodeURIComponent(url.replace(/[?#].*/, '').replace(/.*\//, ''));
      files.push({
        filename,
        url,
        hashes: { sha256 },
        'requires-python': python,
        yanked: yanked !== undefined,
      });
    },
  }).end(html);
  return { files };
}

async function get(
  url: string,
  what: string,
  { url: index, authorization }: IndexAddress,
  { env, signal }: IndexOptions,
): Promise<{ body: Buffer; type: string; url: string }> {
  // The password is for the index alone. A redirect to another origin drops it too.
  const login = authorization && new URL(url).origin === new URL(index).origin ? { authorization } : {};
  const response = await fetch(url, {
    headers: { accept: url.endsWith('/') ? ACCEPT : '*/*', ...login },
    dispatcher: dispatcherFor(env),
    signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_SECONDS * 1000)]),
  }).catch((error: Error) => {
    throw new Error(`${index} could not be reached for ${what}: ${messageOf(error.cause ?? error)}`);
  });
  if (!response.ok) {
    await response.body?.cancel();
    if (response.status === 404) throw new InputError(`${index} has no ${what}. Check the name.`);
    throw new Error(
      `${index} answered ${response.status} for ${what}. Check pip's index-url and its password.`,
    );
  }
  const body = await bodyOf(response, {
    bytes: WHEELS_LIMIT.bytes,
    excess: () => new InputError(`${what} is over ${WHEELS_LIMIT.bytes / MIB} MiB.`),
  });
  return { body, type: response.headers.get('content-type') ?? '', url: response.url };
}
