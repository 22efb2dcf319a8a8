import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { parseBlueprint } from '../../src/solidx/blueprint/file.js';
import { workbook } from '../solidx/import/files.js';
import { armatureIn } from '../support/cli.js';
import { fixtureProject } from '../support/project.js';
import { served } from '../support/server.js';

const CAPPED = { NODE_OPTIONS: '--max-old-space-size=256' };
const METADATA = 'solid-api/src/crm/metadata/crm-metadata.json';
const BLUEPRINT = 'module: crm\nmodels: { lead: { name: text } }\n';
const APPLY = ['apply', 'crm.yaml', '--dry-run'];

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join('\n');
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

/** Runs the built program in a project that has these files. A number stands for that many zero bytes. */
async function runWith(files, args, options = {}) {
  const { root } = fixtureProject();
  for (const [path, content] of Object.entries(files)) {
    const file = join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'number' ? '' : (content as string));
    if (typeof content === 'number') truncateSync(file, content);
  }
  const { run } = await armatureIn(root, undefined, {
    env: { ...CAPPED, ARMATURE_HOME: join(root, 'home') },
  });
  return run(args, { input: '', ...options });
}

async function expectRefusal(running, causeAndRemedy) {
  const { exitCode, stderr } = await running;
  expect(stderr.slice(0, 2000)).toMatch(causeAndRemedy);
  expect(stderr.length).toBeLessThan(10_000);
  expect(exitCode).toBe(2);
}

describe('YAML', () => {
  const bomb = (repeat) =>
    `a0: &a0 {x: 1}\n${lines(30, (n) => `a${n + 1}: &a${n + 1} ${repeat(`*a${n},`.repeat(9))}`)}`;
  const DEEP = ['['.repeat(900_000), /deeper than 40 levels\. Flatten/];
  const BOMB = [bomb((all) => `[${all}]`), /aliases repeat over 2,000,000 characters\. Use fewer/];

  test.each(
    Object.entries({
      'deep brackets': DEEP,
      'deep blocks': ['- '.repeat(400_000), DEEP[1]],
      'depth through aliases': [`a0: &a0 []\n${lines(99, (n) => `a${n + 1}: &a${n + 1} [*a${n}]`)}`, DEEP[1]],
      'an alias bomb': BOMB,
      'a merge bomb': [bomb((all) => `{<<: [${all}]}`), BOMB[1]],
      'one long list, repeated': [`a: &a [${'x,'.repeat(9000)}]\nb: [${'*a,'.repeat(9000)}]`, BOMB[1]],
      'an alias inside its anchor': ['a: &a {<<: *a}', /alias must follow the end of its anchor/],
      'many anchors': [
        lines(3, (n) => `a${n}: [${'&a x,'.repeat(4000)}]`),
        /10,000 anchors and aliases\. Use/,
      ],
      'many keys': [lines(90_000, (n) => `k${n}: 1`), /10,000 entries in one list or map\. Split/],
      'many tokens': ['\n'.repeat(900_000), /500,000 values, marks and line ends\. Split/],
      'many errors': [']'.repeat(900_000), /not valid YAML/],
      'many bytes': [300e6, /over 1 MB\. It must be a small text file/],
    }),
  )('settings with %s are refused', (_, [text, cause]) =>
    expectRefusal(runWith({ 'home/settings.yaml': text }, ['workflows']), cause),
  );

  test.each([
    ['blueprint', APPLY, /limit of 2 MB.*Split/],
    ['workflow', ['workflows', 'crm.yaml'], /over 1 MB\. It must be/],
  ])('a %s has the same limits', async (_, args, tooLarge) => {
    for (const [text, cause] of [DEEP, BOMB, [300e6, tooLarge]])
      await expectRefusal(runWith({ 'crm.yaml': text }, args), cause);
  });
});

test.each(
  Object.entries({
    "the user's .env": [{ 'home/.env': 300e6 }, ['workflows'], /over 1 MB\. It must be/],
    "the API's .env": [{ 'solid-api/.env': 2e6, 'crm.yaml': BLUEPRINT }, APPLY, /limit of 1 MB\. Keep only/],
    'a package.json': [{ 'solid-api/package.json': 300e6 }, ['check'], /limit of 1 MB\. Restore/],
    'large metadata': [{ [METADATA]: 300e6, 'crm.yaml': BLUEPRINT }, APPLY, /limit of 64 MB\. Split/],
    'deep metadata': [{ [METADATA]: nested(5e6), 'crm.yaml': BLUEPRINT }, APPLY, /200 levels deep.*Mend/],
    'a large CSV file': [{ a: 300e6 }, ['draft', 'a'], /limit of 100 MB\. Split/],
    'a row with no end': [{ a: Buffer.alloc(60e6, ',') }, ['draft', 'a'], /characters on one line\. Split/],
    'many lines': [{ a: Buffer.alloc(60e6, 'a\r\n') }, ['draft', 'a'], /5,000,000 lines\. Split/],
    'many rows': [{ a: 'a,b\n'.repeat(600_000) }, ['draft', 'a'], /500,000 rows\. Split/],
    'many columns': [{ a: 'a,'.repeat(501) }, ['draft', 'a'], /500 columns\. Split/],
    'a large file of memories': [{ a: 300e6 }, ['memory', 'import', 'a'], /limit of 200 MB\. Split/],
    'many memories': [{ a: Buffer.alloc(60e6, '1\n') }, ['memory', 'import', 'a'], /1,000,000 lines\. Split/],
    'an export with no line end': [{ a: 700e6 }, ['sessions', 'import', 'a'], /limit of 256 MB\. Give/],
    'a deep export': [{ a: nested(5e6) }, ['sessions', 'import', 'a'], /200 levels deep\. Export/],
  }),
)('%s past the limit is refused', (_, [files, args, cause]) => expectRefusal(runWith(files, args), cause));

test.each([
  [['Sum this up'], /over 2000000 characters\. Save it/],
  [['memory', 'search'], /limit of 1 MB\. Give one query/],
])('piped input to %j is refused past the limit', (args, cause) =>
  expectRefusal(runWith({}, args, { input: Buffer.alloc(20e6, 'x') }), cause),
);

test("a folder's .env of blank lines does not hold up the start", async () => {
  const { exitCode } = await runWith({ '.env': `${'\n'.repeat(1e6)}!` }, ['workflows']);
  expect(exitCode).toBe(0);
});

describe('a workbook', () => {
  const TABLE = [['a', 'b']];
  const SHEET = 'xl/worksheets/sheet1.xml';
  const withRow = (row) => workbook({ one: TABLE }, (xml) => xml.replace('</sheetData>', `${row}$&`));
  const draft = async (bytes) => runWith({ a: await bytes }, ['draft', 'a']);

  test('that is a zip bomb is refused', async () => {
    const part = zipSync({ 'a.xml': Buffer.alloc(4e6) });
    // Many entries of the directory share one packed part, as in the densest bombs.
    const [directory, end] = ['PK\x01\x02', 'PK\x05\x06'].map((mark) => Buffer.from(part).lastIndexOf(mark));
    const tail = Buffer.from(part.subarray(end));
    for (const offset of [8, 10]) tail.writeUInt16LE(10_000, offset);
    const entries = Array(10_000).fill(part.subarray(directory, end));
    const bomb = Buffer.concat([part.subarray(0, directory), ...entries, tail]);
    await expectRefusal(draft(bomb), /300 MB when unpacked\. Split/);
  });

  test.each([
    ['cell', `<row r="400000"><c r='XFD400000'><v>1</v></c></row>`, /500 columns\. Split/],
    ['empty row', '<row r="2000000000"/>', /500,000 rows\. Split/],
  ])('with one far %s is refused', (_, row, cause) => expectRefusal(draft(withRow(row)), cause));

  test('counts the cells of all its sheets together', async () => {
    const parts = unzipSync(await withRow('<row r="30000"><c r="SA30000"><v>1</v></c></row>'));
    const bytes = zipSync({ ...parts, 'xl/worksheets/sheet2.xml': parts[SHEET] });
    await expectRefusal(draft(bytes), /20,000,000 cells\. Split/);
  });

  test('may be formatted down to its last row', async () => {
    const last = '<row r="2"><c r="A2"><v>1</v></c></row><row r="1048576"><c r="A1048576" s="0"/></row>';
    expect((await draft(withRow(last))).exitCode).toBe(0);
  });
});

test('the server refuses deep bodies, and deep or large frames, and goes on', async () => {
  const { url, token, api, connect } = await served([], { env: CAPPED });
  const post = async (body) => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${url}/api/agent/run`, { method: 'POST', headers, body });
    return `${response.status} ${(await response.json()).detail}`;
  };
  expect(await post(nested(4e6))).toMatch(/^422 .*200 levels deep\. Flatten/);
  const client = await connect();
  client.socket.send(nested(4e6));
  expect((await client.next('error')).data.error).toMatch(/200 levels deep\. Flatten/);
  client.socket.send(Buffer.alloc(9e6));
  expect(await client.closed).toBe(1009);
  expect((await api('GET', '/sessions')).status).toBe(200);
});

describe('the MCP server on stdio', () => {
  const client = {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  };
  const request = (id, method, params) =>
    `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}\n`;
  const callWith = (json) => {
    const call = request(2, 'tools/call', `{"name":"get_metadata","arguments":{"module":${json}}}`);
    return runWith({}, ['mcp'], { input: request(1, 'initialize', JSON.stringify(client)) + call });
  };

  test('refuses deep arguments', async () => {
    expect((await callWith(nested(100_000))).stdout).toMatch(/200 levels deep\. Flatten/);
  });

  test('says why it ends at a large message', () =>
    expectRefusal(callWith(`"${'x'.repeat(11e6)}"`), /limit of 10 MiB\. Send less/));
});

describe('real use is within the limits', () => {
  test('a blueprint of 400 models that share fields through an alias', async () => {
    const own = lines(20, (n) => `      field${n}: { type: text, required: true }`);
    const model = (n) => `  thing${n}:\n    fields:\n      <<: ${n ? '*all' : '&all { note: text }'}\n${own}`;
    const { models } = parseBlueprint('crm.yaml', `module: crm\nmodels:\n${lines(400, model)}`);
    expect(models.map(({ fields }) => fields.length)).toEqual(Array(400).fill(21));
  });

  test('a CSV file of 100,000 rows', async () => {
    const rows = lines(100_000, (n) => `Lead ${n},lead${n}@example.com,${n}\r`);
    const { stdout } = await runWith({ 'leads.csv': `Name,Email,Score\r\n${rows}` }, ['draft', 'leads.csv']);
    expect(stdout).toMatch(/name: score, type: int/);
  });
});
