import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { describe, expect, it, vi } from 'vitest';
import {
  connectTo,
  everythingOverHttp,
  listen,
  official,
  program,
  scripted,
  support,
  toolsNamed,
} from '../support/mcp/index.js';
import { modernServer } from '../support/mcp/modern.js';
import { tempFolder } from '../support/temp.js';

const PATIENT = { timeout: 20_000 };
const modernHandler = () => toNodeHandler(createMcpHandler(modernServer, { legacy: 'reject' }));

it.each([
  ['stdio', async () => program(official('server-everything'))],
  ['HTTP', async () => ({ url: (await everythingOverHttp()).url })],
])('uses the everything server over %s', async (_, settings) => {
  const { server, call } = await connectTo(await settings());
  expect(server.connected().revision).toBe('2025-11-25');
  expect(await call('get-sum', { a: 2, b: 3 })).toEqual({ text: 'The sum of 2 and 3 is 5.', failed: false });
  expect((await call('get-sum', { a: 'two' })).failed).toBe(true);
  expect((await call('get-tiny-image')).text).toMatch(/\[[\d,]+ bytes of image\/png, not shown\]/);
  expect((await call('get-resource-links', { count: 1 })).text).toMatch(/Resource .*: demo:/);
  expect((await call('get-resource-reference')).text).toMatch(/Resource demo:.*\n.*plaintext/);
  expect(JSON.parse((await call('get-structured-content', { location: 'Chicago' })).text)).toHaveProperty(
    'humidity',
  );

  const statuses = [];
  await call(
    'trigger-long-running-operation',
    { duration: 0.2, steps: 2 },
    { onStatus: (text) => statuses.push(text) },
  );
  expect(statuses[0]).toBe('1 of 2');
});

it.each([
  ['stdio', async () => program(support('modern.js'))],
  ['HTTP', async () => ({ url: await listen(modernHandler()) })],
])('speaks the 2026 revision over %s, and cancels there', async (_, settings) => {
  const { server, call } = await connectTo(await settings());
  expect(server.connected().revision).toBe('2026-07-28');
  expect((await call('add', { a: 1, b: 2 })).text).toBe('3');

  const stop = new AbortController();
  const waiting = call('wait', {}, { signal: stop.signal });
  await expect.poll(async () => (await call('waits')).text, PATIENT).toBe('started');
  stop.abort();
  await expect(waiting).rejects.toThrow();
  await expect.poll(async () => (await call('waits')).text, PATIENT).toBe('cancelled');
});

describe('a program', () => {
  it.each([
    { revision: '2024-11-05' },
    { revision: '2025-03-26', probe: 'crash' },
    { revision: '2025-06-18', probe: 'ignore' },
  ])('connects as %o', async (script) => {
    const { server } = await connectTo(
      scripted({ ...script, tools: toolsNamed('a') }, { connect_timeout: 6 }).settings,
    );
    expect([server.connected().revision, server.tools.length]).toEqual([script.revision, 1]);
  });

  it('connects when it is new and slow to start', async () => {
    // The first wait for its revision, a third of connect_timeout, ends before any program can have started.
    const { setTimeout: realTimeout } = globalThis;
    const timers = vi.spyOn(globalThis, 'setTimeout').mockImplementation((run, ms, ...rest) => {
      if (ms !== 100_000) return realTimeout(run, ms, ...rest);
      timers.mockRestore();
      return realTimeout(run, 0);
    });
    const starts = join(tempFolder(), 'starts');
    const args = ['-c', 'echo start >> "$2"; exec "$0" "$1"', process.execPath, support('modern.js'), starts];
    const { server } = await connectTo({ command: 'sh', args, connect_timeout: 300 });
    expect([server.connected().revision, readFileSync(starts, 'utf8')]).toEqual([
      '2026-07-28',
      'start\nstart\n',
    ]);
  });

  it.each([
    [() => scripted({ silent: true }, { connect_timeout: 0.5 }).settings, /did not answer within 0.5 s/],
    [() => scripted({ exit: 3 }).settings, /^It exited with status 3\.$/],
    [() => ({ command: 'no such program' }), /command was not found/],
    [() => ({ command: 'sh', cwd: 'gone' }), /gone does not exist/],
  ])('fails with a reason: %$', async (settings, reason) => {
    const { server } = await connectTo(settings());
    expect(server.state).toEqual({ status: 'failed', reason: expect.stringMatching(reason) });
  });

  it('gets only its own secrets, and has its error output saved without them', async () => {
    const env = { OWN_TOKEN: 'its-own-secret', PORT: 80 };
    const fixture = scripted({ exit: 1, stderr: 'refused its-own-secret' }, { env });
    const inherited = {
      GEMINI_API_KEY: 'provider-key',
      ALIAS: 'provider-key',
      GH_TOKEN: 'another-secret',
      LANG: 'C',
    };
    const { server, folder } = await connectTo(fixture.settings, inherited);
    expect(fixture.log()[0].env).toMatchObject({ OWN_TOKEN: 'its-own-secret', PORT: '80', LANG: 'C' });
    expect(JSON.stringify(fixture.log())).not.toMatch(/provider-key|another-secret/);
    const log = join(folder, 'logs', 'mcp__one.log');
    expect(server.state.reason).toBe(`It exited with status 1. Its error output is in ${log}.`);
    expect(readFileSync(log, 'utf8')).toBe('refused [redacted]\n');
  });

  it('has the secrets of its env masked in results', async () => {
    const env = { DATABASE_URL: 'postgres://app:hunter2-hunter2@db/app' };
    const { call } = await connectTo(scripted({ tools: toolsNamed('echo') }, { env }).settings);
    expect((await call('echo', env)).text).toContain('postgres://app:[redacted]@db/app');
  });

  it('is told of a call that timed out', async () => {
    const fixture = scripted({ tools: toolsNamed('hang') }, { timeout: 0.1 });
    const { call } = await connectTo(fixture.settings);
    await expect(call('hang')).rejects.toThrow(/within 0.1 s \(timeout\)/);
    await expect.poll(() => fixture.received('notifications/cancelled'), PATIENT).toHaveLength(1);
  });

  it.each([
    ['crash', {}, /exited with status 7/],
    ['big', { size: 34e6 }, /over 32 MiB/],
  ])('is started afresh after a call of %s, which is not repeated', async (name, args, reason) => {
    const fixture = scripted({ tools: toolsNamed(name, 'echo') });
    const { server, call } = await connectTo(fixture.settings);
    await expect(call(name, args)).rejects.toThrow(reason);
    await server.connect();
    expect((await call('echo')).text).toBe('echo got {}');
    expect(fixture.received('tools/call')).toHaveLength(2);
  });

  it('has its tools listed again only when it says that they changed', async () => {
    const fixture = scripted({ tools: toolsNamed('change') });
    const { server, call } = await connectTo(fixture.settings);
    fixture.rewrite({ tools: toolsNamed('change', 'new') });
    await server.connect();
    expect(server.tools).toHaveLength(1);
    await call('change');
    await server.connect();
    expect(server.tools).toHaveLength(2);
  });
});

describe('an HTTP server', () => {
  async function oldServer(onCall) {
    const methods = [];
    const results = {
      initialize: {
        protocolVersion: '2025-03-26',
        capabilities: { tools: {} },
        serverInfo: { name: 'old', version: '1' },
      },
      'tools/list': { tools: toolsNamed('act') },
    };
    const url = await listen(async (incoming, response) => {
      if (incoming.method !== 'POST') return response.writeHead(405).end();
      const { id, method } = await json(incoming);
      methods.push(method);
      if (method === 'tools/call') return onCall(response);
      if (!results[method]) return response.writeHead(id === undefined ? 202 : 400).end();
      response.writeHead(200, { 'content-type': 'application/json' });
      return response.end(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] }));
    });
    return { url, methods };
  }

  it('gets its headers, also after a redirect within its origin', async () => {
    const handler = modernHandler();
    const keys = new Set();
    const url = await listen((incoming, response) => {
      keys.add(incoming.headers.docs_api_key);
      if (incoming.url === '/mcp') response.writeHead(307, { location: '/mcp/' }).end();
      else void handler(incoming, response);
    });
    const { call } = await connectTo({ url, headers: { DOCS_API_KEY: 'key' } });
    expect([(await call('add', { a: 1, b: 1 })).text, [...keys]]).toEqual(['2', ['key']]);
  });

  it('cannot redirect the headers to another server', async () => {
    let reached = false;
    const location = await listen((_, response) => {
      reached = true;
      response.end();
    });
    const { server } = await connectTo({
      url: await listen((_, response) => response.writeHead(307, { location }).end()),
    });
    expect([server.state.reason, reached]).toEqual([expect.stringContaining('redirect'), false]);
  });

  it.each([
    [(_, response) => response.writeHead(401).end(), /HTTP 401\. Give it a valid key/],
    [(_, response) => response.writeHead(404).end('<html>'), /HTTP 404\. Check that url/],
    [(incoming) => incoming.socket.destroy(), /cannot be reached/],
    [() => {}, /did not answer within 2 s/],
  ])('fails with a reason: %$', async (handler, reason) => {
    const { server } = await connectTo({ url: await listen(handler), connect_timeout: 2 });
    expect(server.state.reason).toMatch(reason);
  });

  it('hears of a cancellation under the old revisions, even just before the end', async () => {
    const { url, methods } = await oldServer(() => {});
    const { server, call } = await connectTo({ url });
    const stop = new AbortController();
    const waiting = call('act', {}, { signal: stop.signal });
    await expect.poll(() => methods, PATIENT).toContain('tools/call');
    stop.abort();
    await expect(waiting).rejects.toThrow();
    await server.close();
    expect(methods).toContain('notifications/cancelled');
  });

  it.each(['application/json', 'text/event-stream'])('cannot send %s without limit', async (type) => {
    const { url } = await oldServer((response) =>
      response.writeHead(200, { 'content-type': type }).end(`data: ${'x'.repeat(34e6)}`),
    );
    await expect((await connectTo({ url })).call('act')).rejects.toThrow(/over 32 MiB/);
  });

  it('gets a new session when it has forgotten the old one, and is told of the end', async () => {
    const everything = await everythingOverHttp();
    let session = '';
    let forgotten = 'none';
    const url = await listen((incoming, response) => {
      const { method, headers } = incoming;
      session = headers['mcp-session-id'] ?? session;
      if (headers['mcp-session-id'] === forgotten) return response.writeHead(404).end();
      const onward = request(everything.url, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      );
      return incoming.pipe(onward.on('error', () => response.destroy()));
    });
    const { server, call } = await connectTo({ url });
    forgotten = session;
    expect((await call('echo', { message: 'hi' })).text).toBe('Echo: hi');
    expect(session).not.toBe(forgotten);
    await server.close();
    await expect.poll(everything.output, PATIENT).toContain(`termination request for session ${session}`);
  });
});
