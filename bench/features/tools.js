import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from '../support/cleanup.js';
import { madeOnce } from '../support/fixtures.js';
import { loadSources, root } from '../support/sources.js';
import { bare, callOf, greet, oneTurn, resultsIn, stepOf } from '../support/tools/scenario.js';

const { writeFiles, writeProject } = await loadSources(['test/support/project']);

const listOf = (length, item) => Array.from({ length }, (_, at) => item(at));
const unasked = (place) => Object.assign(place.settings, { agent: { mode: 'yolo' } });

const LOG_LINE = String.raw`\e[32mINFO\e[0m 2026-03-25T10:00:00Z GET /api/lead?limit=20 served in 12 ms to 10.0.0.7`;
const printing = ({ size }) => `yes $'${LOG_LINE}' | head -c ${size * 1e6 - 7}; echo Finale`;

const shell = {
  name: "A command's output, and two pieces of it",
  sizes: [5, 50],
  unit: 'MB',
  prepare: unasked,
  model(place) {
    let note;
    const piece = (choose) => (result) => {
      note ??= /id "(.+?)", in pieces 1 to (\d+)/.exec(result);
      return callOf('read_output', { id: note[1], piece: choose(Number(note[2])) });
    };
    const pieces = [piece((last) => last >> 1), piece((last) => last)];
    return stepOf('solidx_agent', [callOf('bash', { command: printing(place) }), ...pieces]);
  },
  warmUp: greet,
  through: oneTurn,
  check(_, place) {
    const [, middle, last] = resultsIn(place);
    assert.match(middle, /^INFO 2026/m);
    assert.match(last, /Finale$/);
  },
  // The floor touches each byte once. Armature also decodes, cleans, masks and encodes it, and stores it twice over.
  beside: [
    bare(
      'a drained pipe',
      'drain',
      (place) => [printing(place)],
      [0.1, 0.1],
      (bytes, { size }) => assert.equal(Number(bytes), size * 1e6),
    ),
  ],
};

const SOURCE =
  '  async find(id: number): Promise<Lead> {\n    return this.repo.findOneBy({ id });\n  }\n'.repeat(40);
const pathOf = (at) => `solid-api/src/module${Math.floor(at / 25)}/thing${at}.txt`;

const files = {
  name: 'Searching a tree, and reading a file',
  sizes: [500, 5000],
  unit: 'files',
  prepare: ({ folder, size }) =>
    madeOnce(`tree-${size}`, folder, () => {
      writeProject(folder);
      writeFiles(folder, Object.fromEntries(listOf(size, (at) => [pathOf(at), `${SOURCE}// Mark ${at}.`])));
    }),
  model: () =>
    stepOf('solidx_agent', [
      callOf('filesystem_tool', { action: 'search', find: 'mark 321.' }),
      (found) => callOf('filesystem_tool', { action: 'read', path: found.split(':')[0] }),
    ]),
  warmUp: greet,
  through: oneTurn,
  check: (_, place) => assert.equal(resultsIn(place)[1], `${SOURCE}// Mark 321.`),
  // Beyond the floor's reading come a turn of four replies, and for a command Armature's own start.
  beside: [
    bare(
      'a bare search',
      'search',
      () => ['Mark 321.'],
      [1 / 3, 1 / 5],
      (found) => assert.equal(found, 'thing321.txt'),
    ),
  ],
};

const SECTION = `<section><h2 id="slots">Slots</h2>
${'<p>A clinic books <a href="/patients">patients</a> with doctors, in rooms, for slots of a <em>set length</em>, on every day that <code>opensAt</code> names, and sends a reminder by mail on the evening before.</p>\n'.repeat(4)}
<pre><code class="language-ts">const slot = await slots.find({ doctor, day });</code></pre>
<ul><li>A slot has one patient.</li><li>A room has many slots.</li></ul>
<table><tr><th>Field</th><th>Type</th></tr><tr><td>start</td><td>datetime</td></tr></table></section>\n`;

const web = {
  name: 'A web page, and its last part',
  sizes: [200, 2000],
  unit: 'kB',
  async prepare(place) {
    const sections = SECTION.repeat(Math.round((place.size * 1000) / SECTION.length));
    const html = `<!doctype html><html><head><title>Booking</title></head><body><nav>Menu</nav><article>${sections}<p>Finale</p></article></body></html>`;
    const server = createServer((_, response) => response.setHeader('content-type', 'text/html').end(html));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const host = `127.0.0.1:${server.address().port}`;
    place.url = `http://${host}/booking`;
    unasked(place).search = { private_hosts: [host] };
  },
  model: ({ url }) =>
    stepOf('research_agent', [
      callOf('read_webpage', { url }),
      (first) => callOf('read_webpage', { url, page: Number(/^Page 1 of (\d+)/.exec(first)[1]) }),
    ]),
  warmUp: greet,
  through: oneTurn,
  check: (_, place) => assert.match(resultsIn(place)[1], /Finale/),
  // Armature also checks the nesting, converts tables, and takes a turn.
  beside: [
    bare(
      'the bare libraries',
      'page',
      ({ url }) => [url],
      [2 / 3, 1 / 2],
      (text) => assert.match(text, /Finale/),
    ),
  ],
};

const NOUNS = [
  'invoice',
  'ticket',
  'lead',
  'payment',
  'contact',
  'order',
  'report',
  'project',
  'task',
  'user',
];
const VERBS = ['create', 'update', 'delete', 'list', 'archive'];
const WANTED = 'refund_payment';
const serverIn = ({ home }) => [join(root, 'test/support/mcp/scripted.js'), join(home, 'tools.json')];

/** As a server on the official SDK lists it, with the pattern that zod writes for an address. */
function toolOf(at) {
  const words = [VERBS[at % VERBS.length], NOUNS[Math.floor(at / VERBS.length) % NOUNS.length]];
  return {
    name: at === 21 ? WANTED : `${words.join('_')}_${at}`,
    description: at === 21 ? 'Give money back to a customer.' : `Will ${words.join(' one ')} of team ${at}.`,
    inputSchema: {
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      type: 'object',
      properties: {
        id: { type: 'string', description: `The id of the ${words[1]}` },
        status: { type: 'string', enum: ['open', 'closed'] },
        tags: { type: 'array', items: { type: 'string' } },
        notify: { type: 'string', pattern: String.raw`^[\w.+-]+@[\w-]+\.[\w.]+$` },
      },
      required: ['id'],
      additionalProperties: false,
    },
  };
}

const mcp = {
  name: 'Connecting to an MCP server, and finding and calling a tool',
  sizes: [50, 500],
  unit: 'tools',
  // The chat connects as it starts.
  timesStart: true,
  prepare(place) {
    const args = serverIn(place);
    writeFileSync(args[1], JSON.stringify({ tools: listOf(place.size, toolOf) }));
    unasked(place).mcp_servers = { desk: { command: process.execPath, args } };
  },
  model: () =>
    stepOf('mcp_agent', [
      callOf('mcp_search', { query: 'refund a customer' }),
      (found) =>
        callOf('mcp_call', { tool: JSON.parse(found.split('\n')[0]).name, arguments: '{"id":"A-7"}' }),
    ]),
  through: oneTurn,
  check(_, place) {
    assert.equal(resultsIn(place)[1], `${WANTED} got {"id":"A-7"}`);
    const bytes = JSON.stringify(place.model.requests[1].raw).length;
    assert.ok(bytes < 6000, `The specialist's first request has ${bytes} bytes.`);
  },
  // Nothing but the listing may grow with the tools.
  growth: 1.5,
  // Armature's start and a turn, each about as long as the floor, come on top of it.
  beside: [
    bare(
      'the bare SDK',
      'mcp',
      (place) => [WANTED, ...serverIn(place)],
      [1 / 3, 1 / 3],
      (text, { size }) => assert.equal(text, `${size} ${WANTED} got {"id":"A-7"}`),
    ),
  ],
};

const writeRows = ({ folder, size }) =>
  writeFileSync(
    join(folder, 'timings.csv'),
    `day,ms\n${listOf(size, (at) => `${at},${at % 100}`).join('\n')}`,
  );

const python = {
  name: 'A sum over a CSV file, in a new Python',
  sizes: [10_000, 100_000],
  unit: 'rows',
  async prepare(place) {
    writeRows(place);
    await madeOnce('python-snapshot', place.home, () => makeSnapshot(place.env));
  },
  model: () =>
    stepOf('code_executor_agent', [
      callOf('execute_code', {
        code: "import csv\nsum(int(row['ms']) for row in csv.DictReader(open('timings.csv')))",
        files: ['timings.csv'],
      }),
    ]),
  warmUp: greet,
  through: oneTurn,
  check: (_, place) => assert.equal(resultsIn(place)[0], `value:\n${place.size * 49.5}`),
};

/** The first start on a machine is timed in bench/python.js. */
async function makeSnapshot({ ARMATURE_CACHE }) {
  const { findInstallation, Interpreter } = await loadSources([
    'src/tools/python/installation',
    'src/tools/python/interpreter',
  ]);
  const interpreter = await Interpreter.start({
    installation: findInstallation(),
    cache: join(ARMATURE_CACHE, 'python'),
    limits: { seconds: 60, memoryMib: 1024 },
    signal: new AbortController().signal,
    onStatus() {},
  });
  await interpreter.close();
}

const chart = {
  name: 'A line chart of a CSV file',
  sizes: [1000, 10_000],
  unit: 'points',
  prepare: writeRows,
  model: () =>
    stepOf('chart_generator_agent', [
      callOf('render_chart', {
        type: 'line',
        title: 'Timings',
        from: { file: 'timings.csv', x: 'day', y: ['ms'] },
      }),
    ]),
  warmUp: greet,
  through: oneTurn,
  check({ text }, place) {
    assert.ok(
      resultsIn(place)[0].startsWith(`Shown to the user, with ${place.size.toLocaleString('en')} values`),
    );
    if (['chat', 'headless'].includes(place.via)) assert.match(text, /Timings.*100 ┤.*[⠁-⣿]/s);
  },
};

export default [shell, files, web, mcp, python, chart];
