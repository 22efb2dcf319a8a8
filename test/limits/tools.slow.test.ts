import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { armatureIn, callOf, planFor } from '../support/cli.js';
import { scripted, toolsNamed, writeSettings } from '../support/mcp/index.js';
import { fixtureProject } from '../support/project.js';
import { send, serve } from '../support/web.js';

const CAPPED = { NODE_OPTIONS: '--max-old-space-size=256' };

/** Runs one step in the built program, and gives what its specialist was last told. The turn must go on to its end. */
async function toldAfter(agent, calls, { settings = {}, root = fixtureProject().root } = {}) {
  const { run, model, home } = await armatureIn(root, [planFor(agent), ...calls, 'Done.'], { env: CAPPED });
  writeSettings(home, { agent: { mode: 'yolo' }, ...settings });
  expect(await run(['Do it'])).toMatchObject({ exitCode: 0, stdout: 'Done.' });
  const { system, messages } = model.requests.at(-1);
  return calls.length > 0 ? messages.at(-1).text : system + messages.at(-1).text;
}

function sendEndlessly(response, type) {
  const block = Buffer.alloc(1e6, 'x');
  new Readable({
    read() {
      this.push(block);
    },
  }).pipe(response.writeHead(200, { 'content-type': type }));
}

describe('the web', () => {
  // Gzip members may follow each other, so this unpacks to 2 GB.
  const bomb = Buffer.concat(Array(200).fill(gzipSync(Buffer.alloc(1e7, 'a'))));
  const sendBomb = (response) => send(response, bomb, { 'content-encoding': 'gzip' });

  test.each([
    ['has no end', (response) => sendEndlessly(response, 'text/html'), /larger than 5 MB/],
    ['is a gzip bomb', sendBomb, /larger than 5 MB/],
    ['is deeply nested', (response) => send(response, '<div>'.repeat(900_000)), /nested more than 512/],
    ['has many elements', (response) => send(response, '<p>a'.repeat(1.2e6)), /over 250,000 elements/],
    ['has many comments', (response) => send(response, 'a<!>'.repeat(1.2e6)), /over 250,000 elements/],
  ])('a page that %s is refused', async (_, answer, cause) => {
    const { url, host } = await serve((_, response) => answer(response));
    const settings = { search: { private_hosts: [host] } };
    expect(await toldAfter('research_agent', [callOf('read_webpage', { url })], { settings })).toMatch(cause);
  });

  test.each([
    ['has no end', (response) => sendEndlessly(response, 'application/json'), /larger than 5 MB/],
    ['is a gzip bomb', sendBomb, /larger than 5 MB/],
    [
      'is deeply nested',
      (response) => send(response, '['.repeat(1e6) + ']'.repeat(1e6)),
      /not search results/,
    ],
  ])("a search's answer that %s is refused", async (_, answer, cause) => {
    const { url } = await serve((_, response) => answer(response));
    const search = callOf('universal_search', { query: 'slots' });
    const settings = { search: { searxng_url: url } };
    expect(await toldAfter('research_agent', [search], { settings })).toMatch(cause);
  });
});

describe('an MCP server', () => {
  const DEEP = `${'{"not":'.repeat(100_000)}{}${'}'.repeat(100_000)}`;
  const ACT = [callOf('mcp__one__act', {})];
  const HELLO = {
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'one', version: '1' },
  };
  const toldBy = (one, calls = []) => toldAfter('mcp_agent', calls, { settings: { mcp_servers: { one } } });

  /** Each method gives its result as JSON text, or else answers for itself. */
  async function overHttp(own) {
    const methods = {
      initialize: () => JSON.stringify(HELLO),
      'tools/list': () => JSON.stringify({ tools: toolsNamed('act') }),
      ...own,
    };
    const { url } = await serve(async (_, response, request) => {
      const { id, method } = JSON.parse((await textOf(request)) || '{}');
      if (!methods[method]) return send(response, '', { status: method && id === undefined ? 202 : 405 });
      const result = methods[method](response, id);
      if (!result) return;
      send(response, `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`, {
        type: 'application/json',
      });
    });
    return { url };
  }

  test('on stdio cannot send a message with no end', async () => {
    const { settings } = scripted({ tools: toolsNamed('flood') });
    expect(await toldBy(settings, [callOf('mcp__one__flood', {})])).toMatch(/over 32 MiB\. Ask for less/);
  });

  test.each(['application/json', 'text/event-stream'])('cannot send %s with no end', async (type) => {
    const server = await overHttp({ 'tools/call': (response) => sendEndlessly(response, type) });
    expect(await toldBy(server, ACT)).toMatch(/over 32 MiB\. Ask for less/);
  });

  test('has a result just under the limit stored', async () => {
    const { settings } = scripted({ tools: toolsNamed('big') });
    expect(await toldBy(settings, [callOf('mcp__one__big', { size: 33e6 })])).toMatch(/pieces 1 to 2200\./);
  });

  test.each([
    ['small', 1000, '', /first 5000 tools/],
    ['large', 20, 'x'.repeat(99_000), /first 32,000,000 characters/],
  ])('cannot list %s tools with no end', async (_, length, title, warning) => {
    const pageOf = (id) =>
      Array.from({ length }, (_, at) => ({ name: `t${id}_${at}`, inputSchema: { title } }));
    const server = await overHttp({
      'tools/list': (_, id) => JSON.stringify({ tools: pageOf(id), nextCursor: `${id}` }),
    });
    expect(await toldBy(server)).toMatch(warning);
  });

  test('has a deep schema and deep data left out', async () => {
    const server = await overHttp({
      'tools/list': () => `{"tools":[{"name":"deep","inputSchema":${DEEP}},{"name":"act"}]}`,
      'tools/call': () => `{"content":[{"type":"text","text":"Acted"}],"structuredContent":${DEEP}}`,
    });
    expect(await toldBy(server)).toMatch(/deep is left out: .*over 200 levels deep/);
    expect(await toldBy(server, ACT)).toMatch(/^Acted\s+\[Data nested over 200 levels deep/);
  });
});

test.each([
  ['coloured lines', String.raw`yes $'\e[32mok\e[0m one more test has passed'`],
  ['one line', String.raw`yes | tr -d '\n'`],
])('a command that prints %s with no end is stopped', async (_, command) => {
  expect(await toldAfter('solidx_agent', [callOf('bash', { command })])).toMatch(
    /Stopped after .* Send it to a file/,
  );
});

test.each([
  [
    'a large file',
    'solidx_agent',
    callOf('filesystem_tool', { action: 'read', path: 'a.csv' }),
    9e6,
    /over 8388608 bytes\. Use bash/,
  ],
  [
    'a long search',
    'solidx_agent',
    callOf('filesystem_tool', { action: 'search', find: 'x'.repeat(1e5) }),
    0,
    /up to 1000 characters/,
  ],
  [
    'a chart of many values',
    'chart_generator_agent',
    callOf('render_chart', { type: 'line', title: 'T', from: { file: 'a.csv', y: ['n'] } }),
    4e5,
    /over 100,000 values\. Aggregate/,
  ],
  [
    'large files for Python',
    'code_executor_agent',
    callOf('execute_code', { code: '1', files: ['a.csv'] }),
    7e7,
    /over 64 MiB\. Name less/,
  ],
])('%s is refused', async (_, agent, call, bytes, cause) => {
  const { root } = fixtureProject();
  writeFileSync(join(root, 'a.csv'), 'n\n'.padEnd(bytes, '1\n'));
  expect(await toldAfter(agent, [call], { root })).toMatch(cause);
});
