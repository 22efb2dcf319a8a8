import type { Headers } from 'undici';
import * as z from 'zod';

export interface Query {
  query: string;
  page: number;
  recent?: 'day' | 'month' | 'year' | undefined;
}

export interface Hit {
  title: string;
  url: string;
  /** May hold HTML. */
  snippet: string;
  date?: string | null | undefined;
}

/** What is particular to one search service. */
export interface Engine {
  name: string;
  request(query: Query): { url: URL; headers: Record<string, string> };
  /** Throws if the answer is not this service's. */
  results(body: unknown): { hits: Hit[]; more: boolean };
  /** The remedy for a status. */
  advice(status: number, body: string): string | undefined;
  /** What the headers say about the rate: requests a second, and seconds until the next may be made. */
  limits?(headers: Headers): { perSecond: number | undefined; wait: number | undefined };
}

const HITS_PER_PAGE = 10;

const words = z.string().catch('');
const date = z.string().nullish();

export function brave(base: string, key: string): Engine {
  const answer = z.object({
    query: z.object({ more_results_available: z.boolean().nullish() }),
    web: z
      .object({ results: z.array(z.object({ title: words, url: words, description: words, age: date })) })
      .nullish(),
  });
  return {
    name: 'Brave',
    request: ({ query, page, recent }) => ({
      url: endpoint(base, 'res/v1/web/search', {
        q: query,
        count: `${HITS_PER_PAGE}`,
        offset: `${page - 1}`,
        text_decorations: 'false',
        ...(recent && { freshness: `p${recent[0]}` }),
      }),
      headers: { 'x-subscription-token': key },
    }),
    results(body) {
      const { query, web } = answer.parse(body);
      const hits = (web?.results ?? []).map((hit) => ({ ...hit, snippet: hit.description, date: hit.age }));
      return { hits, more: query.more_results_available === true };
    },
    advice: (status, body) =>
      status === 401 || status === 403 || body.includes('SUBSCRIPTION_TOKEN_INVALID')
        ? 'Check the key in search.brave_search_api_key, BRAVE_API_KEY or BRAVE_SEARCH_API_KEY'
        : undefined,
    limits(headers) {
      // Each header has a value for the second and one for the month. A limit of 0 is no limit.
      const [limit = [], remaining = [], reset = []] = ['limit', 'remaining', 'reset'].map((name) =>
        headers.get(`x-ratelimit-${name}`)?.split(',').map(Number),
      );
      const spent = reset.filter((_, index) => remaining[index] === 0 && limit[index] !== 0);
      return { perSecond: limit[0], wait: spent.at(-1) };
    },
  };
}

export function searxng(base: string): Engine {
  const answer = z.object({
    results: z.array(z.object({ title: words, url: words, content: words, publishedDate: date })),
    unresponsive_engines: z.array(z.unknown()).default([]),
  });
  return {
    name: 'SearXNG',
    request({ query, page, recent }) {
      const url = endpoint(base.replace(/\/search\/?$/, ''), 'search', {
        q: query,
        format: 'json',
        pageno: `${page}`,
        ...(recent && { time_range: recent }),
      });
      const login = url.username && decodeURIComponent(`${url.username}:${url.password}`);
      Object.assign(url, { username: '', password: '' });
      const headers: Record<string, string> = {};
      if (login) headers.authorization = `Basic ${Buffer.from(login).toString('base64')}`;
      return { url, headers };
    },
    results(body) {
      const { results, unresponsive_engines: silent } = answer.parse(body);
      if (results.length === 0 && silent.length > 0) {
        throw new Error(`it found nothing, and ${silent.length} of the engines that it asks did not answer`);
      }
      const hits = results.map((hit) => ({
        ...hit,
        snippet: hit.content,
        date: hit.publishedDate?.slice(0, 10),
      }));
      return { hits, more: hits.length >= HITS_PER_PAGE };
    },
    advice: (status) => (status === 403 ? 'Add json to search.formats in its settings.yml' : undefined),
  };
}

function endpoint(base: string, path: string, parameters: Record<string, string>): URL {
  return new URL(`${path}?${new URLSearchParams(parameters)}`, base.replace(/\/?$/, '/'));
}
