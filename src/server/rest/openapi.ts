import * as z from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { KEY_HEADER } from '../keys/keys.js';
import { actionSchema, eventFrameSchema, liveFrameSchema, replyFrameSchema } from '../protocol.js';
import type { Route } from './route.js';

const healthSchema = z.object({ status: z.literal('ok'), service: z.string(), version: z.string() });

export function openApiDocument(routes: Route[]): object {
  const paths: Record<string, Record<string, object>> = {
    '/health': {
      get: {
        summary: 'Whether it is up',
        security: [],
        responses: { 200: response('It is.', healthSchema) },
      },
    },
  };
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [route.method]: operation(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Armature', version: manifest.version },
    security: [{ token: [] }, { key: [] }],
    paths,
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer' },
        key: { type: 'apiKey', in: 'header', name: KEY_HEADER },
      },
      schemas: {
        Action: jsonSchema(actionSchema.describe('What a client sends to the WebSocket at /ws/agent.')),
        Frame: jsonSchema(
          z.union([eventFrameSchema, liveFrameSchema, replyFrameSchema]).describe('What it gets.'),
        ),
      },
    },
  };
}

function operation({ path, summary, query, body, result, statuses }: Route): object {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries(query?.shape ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    schema: jsonSchema(schema),
  }));
  const results = Object.entries({ 200: 'Done.', ...statuses }).map(([status, meaning]) => [
    status,
    response(meaning, result),
  ]);
  return {
    summary,
    parameters: [...inPath, ...inQuery],
    ...(body && { requestBody: { required: true, content: content(body) } }),
    responses: {
      ...Object.fromEntries(results),
      default: response('Refused.', z.object({ detail: z.string() })),
    },
  };
}

function response(description: string, schema: z.ZodType): object {
  return { description, content: content(schema) };
}

function content(schema: z.ZodType): object {
  return { 'application/json': { schema: jsonSchema(schema) } };
}

/** As input, which leaves room for fields that are added later. */
function jsonSchema(schema: z.ZodType): object {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}
