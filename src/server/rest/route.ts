import type { Context } from 'hono';
import * as z from 'zod';
import type { Caller } from '../callers.js';
import { parsed, parsedJson } from '../http/input.js';
import type { Services } from '../services.js';

type Handler<Query, Body, Result> = (
  request: { caller: Caller; path: Record<string, string>; query: Query; body: Body; c: Context },
  services: Services,
) => Promise<Result>;

interface Described {
  method: 'get' | 'post' | 'delete';
  /** With its parameters as `:name`. */
  path: string;
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  result: z.ZodType;
  /** The statuses besides 200 that come with a result. */
  statuses?: Record<number, string>;
}

export interface Route extends Described {
  respond(c: Context, caller: Caller, services: Services): Promise<Response>;
}

/** The schemas check the request, type the handler and make the OpenAPI document. */
export function route<Query extends z.ZodObject, Body extends z.ZodType, Result extends z.ZodType>(
  described: Described & { query?: Query; body?: Body; result: Result },
  handle: Handler<z.output<Query>, z.output<Body>, z.output<Result>>,
): Route {
  return {
    ...described,
    async respond(c, caller, services) {
      const query = parsed(described.query ?? z.object(), c.req.query()) as z.output<Query>;
      const body = (described.body &&
        parsed(described.body, parsedJson(await c.req.text()))) as z.output<Body>;
      return c.json((await handle({ caller, path: c.req.param(), query, body, c }, services)) as object);
    },
  };
}
