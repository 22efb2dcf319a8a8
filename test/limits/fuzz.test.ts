import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readChain } from '../../src/agents/workflows/chain.js';
import { parseWorkflow } from '../../src/agents/workflows/parse.js';
import { linesOf } from '../../src/cli/lines.js';
import { checkSettingsText } from '../../src/config/check.js';
import { packagePath } from '../../src/config/paths.js';
import { YamlText } from '../../src/config/yaml.js';
import { readMemoryFile } from '../../src/memory/import-file.js';
import { parseQuery } from '../../src/memory/query.js';
import { InputError } from '../../src/runtime/errors.js';
import { DEEPEST_JSON, nestsTooDeep, valueNestsTooDeep } from '../../src/runtime/json-depth.js';
import { parseBlueprint } from '../../src/solidx/blueprint/file.js';
import { check } from '../../src/solidx/check/index.js';
import { scanBackend, scanEntity, withoutComments } from '../../src/solidx/check/scan.js';
import { openTarget } from '../../src/solidx/check/target.js';
import { schemaOf } from '../../src/solidx/diagram/graph.js';
import { DATES, readTime } from '../../src/solidx/import/dates.js';
import { NUMBERS } from '../../src/solidx/import/numbers.js';
import { readSheet } from '../../src/solidx/import/sheet.js';
import { loadCatalog } from '../../src/solidx/metadata/catalog.js';
import { outlineCatalog } from '../../src/solidx/outline.js';
import { metadataPath } from '../../src/solidx/project.js';
import { commandsIn } from '../../src/tools/bash/parse.js';
import { parseRequirement } from '../../src/tools/python/packages/requirement.js';
import { workbook } from '../solidx/import/files.js';
import { apply, fixtureProject, readMetadata, writeFiles } from '../support/project.js';
import { tempFolder } from '../support/temp.js';

const RUNS = { seed: 1, numRuns: 150 };
const PIECES = [
  ...'[]{}()<>"\'`:,;|&*!?#%$=-+.\\/ \t\r\n\0\uFEFF\u00a0é😀',
  ...['&a ', '*a', '<<: ', '? ', '- ', ': ', '---\n', '!!set ', '!!binary ', '>>', '$(', '${', '\ud800'],
  ...['null', 'true', '1e999', '-1', '[]', '{}', '__proto__', 'constructor', 'toString'],
];

/** The sample with a few stretches replaced: random text seldom gets past a parser's first line. */
const damaged = (sample) =>
  fc
    .array(fc.tuple(fc.noBias(fc.nat(sample.length)), fc.nat(8), fc.constantFrom('', ...PIECES)), {
      minLength: 1,
      maxLength: 4,
    })
    .map((edits) =>
      edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sample),
    );

const shipped = (path) => readFileSync(packagePath(path), 'utf8');

function onlyRefuses(inputs, parse) {
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await parse(input);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  });
  return fc.assert(property, { ...RUNS, endOnFailure: true });
}

function saver() {
  const folder = tempFolder();
  return (content) => {
    writeFiles(folder, { input: content });
    return join(folder, 'input');
  };
}

const SETTINGS = `models:
  default: &m { provider: openai, name: gpt-5, base_url: "\${URL:-http://localhost}" }
  planner: { <<: *m }
policy:
  rules:
    - { tool: bash, command: git *, decision: allow }
mcp_servers: { files: { command: npx, args: [a] } }`;
const READERS = [...Object.values(DATES.readers), ...Object.values(NUMBERS.readers), readTime];

test.each(
  Object.entries({
    YAML: [
      'a: &a [1, {b: "c"}]\n? d\n: *a\ne:\n  <<: {f: 1}\n  g: |\n    h\n',
      (text) => new YamlText(text).data(),
    ],
    settings: [SETTINGS, (text) => checkSettingsText(text, {})],
    blueprints: [shipped('examples/crm.yaml'), (text) => parseBlueprint('crm.yaml', text)],
    workflows: [shipped('examples/workflows/briefing.yaml'), (text) => parseWorkflow(text, 'a.yaml')],
    chains: ['researcher >> [writer, charter] >> editor: tides', readChain],
    commands: [`A=1 sudo -u b env c "$(d | xargs -n1 e)" && sh -c 'f; g' <<EOF\n\`h\`\nEOF`, commandsIn],
    requirements: ['pygal[png]>=3.0,<4; python_version >= "3.9"', parseRequirement],
    dates: ['31/12/2024 11:59:30 pm +05:30', (text) => READERS.map((read) => read(text))],
    numbers: ['(€ 1.234.567,89e3)', (text) => READERS.map((read) => read(text))],
    queries: ['what did "Ann" say on 3 March 2026 OR last week?', parseQuery],
    code: [
      shipped('templates/host/solid-api/src/bulk-validation.interceptor.ts'),
      (text) => [scanEntity(withoutComments(text)), scanBackend([text])],
    ],
  }),
)('the parser of %s returns, or throws InputError', (_, [sample, parse]) =>
  onlyRefuses(damaged(sample), parse),
);

test.each([
  ['CSV', 'sep=;\nLeads\nName;Price\n"A ""b""";1,5\nTotal;1,5\n', readSheet],
  [
    'memories',
    '{"text":"Tea","type":"profile","createdAt":"3 May 2026"}\n{"text":"a","createdAt":1}',
    readMemoryFile,
  ],
])('the reader of %s returns, or throws InputError', (_, sample, read) => {
  const save = saver();
  return onlyRefuses(damaged(sample), (text) => read(save(text)));
});

test('the reader of workbooks returns, or throws InputError', async () => {
  const save = saver();
  const bytes = await workbook({
    one: [
      ['a', 'b'],
      [1, 'c'],
    ],
  });
  await onlyRefuses(damaged(bytes.toString('latin1')), (text) =>
    readSheet(save(Buffer.from(text, 'latin1'))),
  );
});

test('metadata with a value of any shape in any place is checked, outlined and drawn', async () => {
  const project = fixtureProject();
  await apply(project, parseBlueprint('tasks.yaml', shipped('examples/tasks.yaml')));
  const [{ name }] = loadCatalog(project).modules;
  const sound = readMetadata(project, name);
  let places = 0;
  JSON.stringify(sound, (_, value) => ++places && value);
  const odd = fc.constantFrom(null, 1, true, '', 'constructor', [], [null], [[]], {}, { name: {} });
  await onlyRefuses(fc.array(fc.tuple(fc.noBias(fc.nat(places)), odd), { maxLength: 30 }), (edits) => {
    const replaced = new Map(edits);
    let place = 0;
    const text = JSON.stringify(sound, (_, value) => (replaced.has(++place) ? replaced.get(place) : value));
    writeFiles(project.root, { [metadataPath(project, name)]: text });
    const target = openTarget(project.root);
    return [check(target), outlineCatalog(target.catalog), schemaOf(target.catalog)];
  });
});

test('brackets count towards nesting only outside strings', () => {
  const inner = fc.string({ unit: fc.constantFrom(...'[]{}"\\') });
  const property = fc.property(inner, fc.integer({ min: -2, max: 2 }), (text, beyond) => {
    const depth = DEEPEST_JSON + beyond;
    const quoted = JSON.stringify(text);
    const json = `[${quoted},`.repeat(depth) + quoted + ']'.repeat(depth);
    expect(nestsTooDeep(json)).toBe(beyond > 0);
    expect(valueNestsTooDeep(JSON.parse(json))).toBe(beyond > 0);
  });
  fc.assert(property, RUNS);
});

test('lines are the same however a stream is cut', () => {
  const line = fc.string({ unit: fc.constantFrom(...'a é😀') });
  const ending = fc.constantFrom('\n', '\r\n');
  const property = fc.asyncProperty(
    fc.array(line),
    ending,
    fc.integer({ min: 1, max: 9 }),
    async (all, end, size) => {
      const bytes = Buffer.from(all.map((text) => text + end).join(''));
      async function* chunks() {
        for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
      }
      const read = [];
      for await (const text of linesOf(chunks(), 1, '')) read.push(text);
      expect(read).toEqual(all);
    },
  );
  return fc.assert(property, RUNS);
});
