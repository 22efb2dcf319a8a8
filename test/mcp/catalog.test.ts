import { expect, it } from 'vitest';
import { readCatalog } from '../../src/mcp/catalog.js';
import { rankTools } from '../../src/mcp/search.js';
import { toolsNamed } from '../support/mcp/index.js';

const paged = (pages) => readCatalog('s', async (cursor = 'first') => pages[cursor]);
const catalogOf = (...tools) => paged({ first: { tools } });
const namesOf = (tools) => tools.map(({ ownName }) => ownName);
const taking = (name, value, more = {}) => ({
  name,
  inputSchema: { type: 'object', properties: { value }, ...more },
});

it('reads every page, also behind an empty cursor, and drops duplicates', async () => {
  const { tools, warnings } = await paged({
    first: { tools: toolsNamed('b'), nextCursor: '' },
    '': { tools: toolsNamed('b', 'c'), nextCursor: 'last' },
    last: { tools: toolsNamed('a') },
  });
  expect([namesOf(tools), warnings]).toEqual([['a', 'b', 'c'], []]);
});

it('ends a listing whose cursor repeats, or that has no end, with a warning', async () => {
  const page = { tools: toolsNamed('a'), nextCursor: 'again' };
  const stuck = await paged({ first: page, again: page });
  expect([namesOf(stuck.tools), stuck.warnings]).toEqual([
    ['a'],
    [expect.stringContaining('repeated a cursor')],
  ]);
  const endless = await readCatalog('s', async (cursor = '0') => ({
    tools: [],
    nextCursor: `${Number(cursor) + 1}`,
  }));
  expect(endless.warnings).toEqual([expect.stringContaining('first 5000 tools')]);
});

it.each([
  ['an unknown type', taking('bad', { type: 'text' })],
  ['a dangling reference', taking('bad', { $ref: '#/$defs/gone' })],
  ['a reference to another document', taking('bad', { $ref: 'other.json' })],
  ['a broken pattern', taking('bad', { pattern: '(' })],
  ['a broken pattern of names', taking('bad', { anyOf: [{ patternProperties: { '(': {} } }] })],
  [
    'a reference that is only itself',
    taking('bad', { $ref: '#/$defs/a' }, { $defs: { a: { $ref: '#/$defs/a' } } }),
  ],
  ['a nullable of no type', taking('bad', { nullable: true })],
  ['a huge schema', taking('bad', { description: 'x'.repeat(200_000) })],
  ['a list at its root', { name: 'bad', inputSchema: { type: 'array' } }],
  ['only a task form', { name: 'bad', execution: { taskSupport: 'required' } }],
])('leaves out a tool with %s by name, and keeps the rest', async (_, bad) => {
  const { tools, warnings } = await catalogOf(bad, { name: 'good' });
  expect([namesOf(tools), warnings]).toEqual([['good'], [expect.stringMatching(/^bad is left out: /)]]);
});

it.each([
  ['a union', taking('t', { type: ['string', 'null'] }), null, 1],
  ['a choice at the top', taking('t', {}, { oneOf: [taking('', { const: 1 }).inputSchema] }), 1, 2],
  ['a 2020 tuple', taking('t', { prefixItems: [{ type: 'number' }] }), [1], ['a']],
  ['an undeclared older tuple', taking('t', { items: [{ type: 'number' }] }), [1], ['a']],
  ['a loose escape', taking('t', { pattern: '^a\\_b$' }), 'a_b', 'ab'],
  ['a Unicode class', taking('t', { pattern: '^\\p{L}$' }), 'é', '1'],
  ['a definition', taking('t', { $ref: '#/$defs/a' }, { $defs: { a: { type: 'number' } } }), 1, 'a'],
  ['an example that is no schema', taking('t', { type: 'object', default: { pattern: '(' } }), {}, 1],
  ['itself', taking('t', { $ref: '#' }), { value: {} }, { value: 1 }],
  ['an id', taking('t', { type: 'number' }, { $id: 'urn:same', id: 'old' }), 1, 'a'],
])('checks arguments against a schema with %s', async (_, listed, good, bad) => {
  const [tool] = (await catalogOf(listed)).tools;
  expect(tool.faultsOf({ value: good })).toEqual([]);
  expect(tool.faultsOf({ value: bad })[0]).toMatch(/^\/value/);
});

it('bounds descriptions and strips what could drive a terminal', async () => {
  const { tools, warnings } = await catalogOf(
    { name: 'a', description: `\x1b[2J${'d'.repeat(1e6)}` },
    { name: 'b\nc' },
  );
  expect(tools.map(({ description }) => description)).toEqual([`${'d'.repeat(1999)}…`]);
  expect(warnings).toEqual(['A tool without a usable name is left out.']);
});

it('finds tools by the words of their names and descriptions, or by exact names', async () => {
  const { tools } = await catalogOf(
    { name: 'createIssue', description: 'Open a ticket in a repository' },
    { name: 'create_issue_comment', description: 'Reply to an issue' },
    { name: 'list_repositories', description: 'All that you can see' },
  );
  const found = (query) => namesOf(rankTools(tools, query));
  expect(found('creating issues')).toEqual(['createIssue', 'create_issue_comment']);
  expect(found('repository')).toEqual(['list_repositories', 'createIssue']);
  expect(found('mcp__s__createIssue, list_repositories')).toEqual(['createIssue', 'list_repositories']);
  expect(found('weather')).toEqual([]);
});
