import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { expect, onTestFinished, test } from 'vitest';
import { armatureIn } from '../support/cli.js';
import { tempFolder } from '../support/temp.js';

const WORDS = 'on and on '.repeat(2000);
const TOO_LONG = /wrote over 4,000,000 characters in one reply, and was stopped\. Set max_output_tokens/;
const TOO_LARGE = /sent over 100 MB in one reply, and was stopped\. Set max_output_tokens/;
const ONE_LINE = /sent over 16 MB on one line of a reply/;

const data = (body) => `data: ${JSON.stringify(body)}\n\n`;
const openai = (delta) => data({ choices: [{ index: 0, delta }] });
const anthropic = (body) => `event: ${body.type}\n${data(body)}`;
const gemini = (part) => data({ candidates: [{ content: { role: 'model', parts: [part] } }] });
const ollama = (message) =>
  `${JSON.stringify({ message: { role: 'assistant', ...message }, done: false })}\n`;

test.each([
  { what: 'text', provider: 'openai', piece: openai({ content: WORDS }), error: TOO_LONG },
  { what: 'thinking', provider: 'openai', piece: openai({ reasoning_content: WORDS }), error: TOO_LARGE },
  {
    what: 'arguments',
    provider: 'openai',
    first: openai({ tool_calls: [{ index: 0, id: 'a', function: { name: 'plan' } }] }),
    piece: openai({ tool_calls: [{ index: 0, function: { arguments: WORDS } }] }),
    error: TOO_LARGE,
  },
  { what: 'error body', provider: 'openai', status: 400, piece: `${WORDS}\n`, error: TOO_LARGE },
  {
    what: 'thinking',
    provider: 'anthropic',
    first: anthropic({
      type: 'content_block_start',
      index: 0,
      content_block: { type: 'thinking', thinking: '' },
    }),
    piece: anthropic({
      type: 'content_block_delta',
      index: 0,
      delta: { type: 'thinking_delta', thinking: WORDS },
    }),
    error: TOO_LARGE,
  },
  { what: 'line', provider: 'anthropic', piece: WORDS, error: ONE_LINE },
  { what: 'thinking', provider: 'gemini', piece: gemini({ text: WORDS, thought: true }), error: TOO_LARGE },
  { what: 'text', provider: 'ollama', piece: ollama({ content: WORDS }), error: TOO_LONG },
  { what: 'thinking', provider: 'ollama', piece: ollama({ thinking: WORDS }), error: TOO_LARGE },
  { what: 'line', provider: 'ollama', piece: WORDS, error: ONE_LINE },
])('endless $what from $provider is stopped, and not asked for again', async (endless) => {
  const { provider, status = 200, first = '', piece, error } = endless;
  let requests = 0;
  const server = createServer((request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    if (request.url === '/api/show') return void response.end('{"capabilities":["completion","tools"]}');
    requests++;
    response.writeHead(status, { 'content-type': 'text/event-stream' }).write(first);
    const pieces = new Readable({ read: () => void pieces.push(piece) });
    pipeline(pieces, response).catch(() => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { run } = await armatureIn(tempFolder(), [], {
    provider,
    env: {
      NODE_OPTIONS: '--max-old-space-size=256',
      ARMATURE_MODELS__DEFAULT__PROVIDER: provider,
      ARMATURE_MODELS__DEFAULT__NAME: 'endless',
      ARMATURE_MODELS__DEFAULT__API_KEY: 'a-key-for-this-test-1',
      ARMATURE_MODELS__DEFAULT__BASE_URL: `http://127.0.0.1:${server.address().port}`,
    },
  });

  const { exitCode, stderr } = await run(['Hello'], { input: '', stdout: 'ignore' });

  expect(stderr.slice(-2000)).toMatch(error);
  expect([exitCode, requests]).toEqual([1, 1]);
});
