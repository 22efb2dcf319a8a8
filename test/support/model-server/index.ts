import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropic } from './anthropic.js';
import { embeddingService } from './embeddings.js';
import { gemini } from './gemini.js';
import { type LlamaModel, llamaServer } from './llama-server.js';
import { type InstalledModel, ollama } from './ollama.js';
import { openai } from './openai.js';
import {
  API_KEY,
  type Dialect,
  demand,
  Refusal,
  type Reply,
  type Script,
  type SeenRequest,
  split,
} from './script.js';

export type { Reply, Script, SeenRequest } from './script.js';
export { API_KEY };

export const SERVED_PROVIDERS = ['gemini', 'anthropic', 'openai', 'ollama'] as const;
export type ServedProvider = (typeof SERVED_PROVIDERS)[number];

/** A loopback server that plays `script`, and refuses what the real service refuses. */
export async function startModelServer(
  provider: ServedProvider,
  script: Script,
  options: { installed?: InstalledModel[]; llama?: LlamaModel } = {},
) {
  const dialect = options.llama
    ? llamaServer(options.llama)
    : { gemini, anthropic, openai, ollama: ollama(options.installed) }[provider];
  const requests: SeenRequest[] = [];
  const refusals: string[] = [];
  const embeddings = embeddingService(provider);

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const closed = new Promise<void>((resolve) => response.once('close', resolve));
    const body = request.method === 'POST' ? await json(request) : undefined;
    const incoming = { path: request.url ?? '', headers: request.headers, body };
    const found = embeddings.answer(incoming) ?? dialect.lookUp?.(incoming);
    if (found) return sendJson(response, 200, found);
    const seen = { ...dialect.read(incoming), raw: body, headers: request.headers, closed };
    requests.push(seen);
    const reply = Array.isArray(script) ? script[requests.length - 1] : await script(seen);
    demand(reply !== undefined, `The script has no reply for request ${requests.length}`);
    await play(dialect, typeof reply === 'string' ? { text: reply } : reply, seen, response);
  }

  const server = createServer((request, response) =>
    answer(request, response).catch((error) => {
      refusals.push(error.message);
      const status = error instanceof Refusal ? error.status : 400;
      if (response.headersSent) response.destroy();
      else sendJson(response, status, dialect.error(status, error.message));
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${dialect.basePath}`;
  const model = {
    provider,
    name: dialect.model,
    base_url: url,
    ...(provider !== 'ollama' && { api_key: API_KEY }),
  };
  return {
    /** What `base_url` should be. */
    url,
    /** The requests for a reply that were accepted, in order. */
    requests,
    /** Why each of the others was refused. */
    refusals,
    embeddings,
    /** The content of a settings file that points at this server. JSON is valid YAML. */
    settings: { models: { default: model } },
    /** The same, as variables. */
    env: Object.fromEntries(
      Object.entries(model).map(([key, value]) => [`ARMATURE_MODELS__DEFAULT__${key.toUpperCase()}`, value]),
    ),
    async close() {
      if (!server.listening) return;
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function play(dialect: Dialect, reply: Reply, request: SeenRequest, response: ServerResponse) {
  if (reply.hang === 'before') return;
  if (reply.drop === 'before') return void response.destroy();
  if (reply.error) {
    const { status, message = 'Scripted failure', headers, fields, body } = reply.error;
    if (body !== undefined) return void response.writeHead(status, headers).end(body);
    return sendJson(response, status, dialect.error(status, message, fields), headers);
  }
  const { text = '', calls = [], finish = 'stop' } = reply;
  const usage = reply.usage ?? { input: tokensIn(request.raw), output: tokensIn([text, calls]) };
  const [head, tail] = reply.events
    ? [reply.events, []]
    : dialect.stream({ ...reply, calls, finish, usage, pieces: split(text, reply.chunkSize) }, request);
  const send = async (events: object[]) => {
    for (const event of events) {
      if (response.destroyed) return;
      if (reply.delayMs) await sleep(reply.delayMs);
      await new Promise((resolve) => response.write(dialect.frame(event), resolve));
    }
  };
  response.writeHead(200, { 'content-type': dialect.contentType }).flushHeaders();
  await send(head);
  if (reply.hang) return;
  if (reply.drop) return void (reply.drop === 'quietly' ? response.end() : response.destroy());
  if (reply.streamError) return void response.end(dialect.frame(dialect.error(503, reply.streamError)));
  await send(tail);
  response.end(dialect.lastFrame);
}

function tokensIn(value: unknown) {
  return Math.ceil(JSON.stringify(value).length / 4);
}

function sendJson(response: ServerResponse, status: number, body: object, headers?: object) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
