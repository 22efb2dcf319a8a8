import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readChain } from '../../src/agents/workflows/chain.js';
import { parseWorkflow } from '../../src/agents/workflows/parse.js';
import { findWorkflow, listWorkflows } from '../../src/agents/workflows/workflows.js';
import { digestAt, grantTrust } from '../../src/config/trust.js';
import { tempFolder } from '../support/temp.js';

const EXAMPLE = readFileSync(join(import.meta.dirname, '../../examples/workflows/briefing.yaml'), 'utf8');

describe('a chain', () => {
  test.each([
    ['a >> b >> c why x >> 2', [['a'], ['b'], ['c']], 'why x >> 2'],
    ['A>>[b,C ]>>d: > quoted\nline', [['a'], ['b', 'c'], ['d']], '> quoted\nline'],
    ['[a, b]', [['a', 'b']], ''],
  ])('is read from %j', (text, stages, rest) => {
    expect(readChain(text)).toEqual({ stages, rest });
  });

  test.each([
    ['a >>', 'must go on after "a >>"'],
    ['a >> [b, ] x', 'must go on after'],
    ['a >> [b >> c] x', 'must go on after'],
    ['>> a', 'must start with'],
    ['a > b topic', 'with >>'],
    ['a -> b topic', 'with >>'],
    ['a >> '.repeat(100_000), '30 steps at most'],
  ])('is refused: %#', (text, message) => {
    expect(() => readChain(text)).toThrow(message);
  });
});

describe('a workflow file', () => {
  test('becomes steps, each needing the stage before it', () => {
    const { steps } = parseWorkflow(EXAMPLE, 'w.yaml');
    expect(steps.map(({ id, agent, needs }) => [id, agent, needs])).toEqual([
      ['researcher', 'research_agent', []],
      ['advocate', 'generic_executor_agent', ['researcher']],
      ['sceptic', 'research_agent', ['researcher']],
      ['editor', 'generic_executor_agent', ['advocate', 'sceptic']],
    ]);
    expect(steps[3].prompt).toMatch(/^Join both sides/);
  });

  test.each([
    ['CRLF', EXAMPLE.replaceAll('\n', '\r\n')],
    ['CR', EXAMPLE.replaceAll('\n', '\r')],
    ['a BOM', `\ufeff${EXAMPLE}`],
    [
      'capitals',
      EXAMPLE.replace('sceptic:', 'Sceptic:').replace('agent: researcher', 'agent: Research_Agent'),
    ],
  ])('reads the same with %s', (_, text) => {
    expect(parseWorkflow(text, 'w.yaml')).toEqual(parseWorkflow(EXAMPLE, 'w.yaml'));
  });

  test.each([
    ['', 'version: 1'],
    ['version: 2\nnodes: []', 'a newer Armature'],
    ['version: 1\nchain: [writer, coder] >> editor', /Line 2.*goes in quotes/],
    ['version: 1\nchain: [writer, coder]', 'goes in quotes'],
    ['version: 1\nchain: writer editor', 'needs >> before "editor"'],
    ['version: 1\nchain: writer >> editer', 'Did you mean editor?'],
    ['version: 1\nchain: writer\nrole: {}', '"role"'],
    ['version: 1\nchain: a\nroles: { a: { agent: planning_agent, prompt: Go } }', 'not "planning_agent"'],
  ])('is refused: %j', (text, message) => {
    expect(() => parseWorkflow(text, 'w.yaml')).toThrow(message);
  });
});

test("a project's workflow counts only while it is trusted as it is", () => {
  const place = { folder: tempFolder(), env: { ARMATURE_HOME: tempFolder() } };
  const save = (folder, name, chain) => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, name), `version: 1\nchain: ${chain}`);
  };
  const inProject = (name, chain) => save(join(place.folder, '.armature/workflows'), name, chain);
  const chainOf = (name) => findWorkflow(`${name} cats`, place).workflow.chain;
  save(join(place.env.ARMATURE_HOME, 'workflows'), 'post.yml', 'writer');
  for (const name of ['post', 'ours', 'editor']) inProject(`${name}.yaml`, 'builder');

  expect([chainOf('post'), chainOf('editor')]).toEqual(['writer', 'editor']);
  expect(() => chainOf('ours')).toThrow('is not trusted');
  expect(listWorkflows(place).filter(({ problem }) => problem)).toHaveLength(3);
  const path = '.armature/workflows/post.yaml';
  grantTrust(place.folder, { [path]: digestAt(place.folder, path) }, place.env);
  expect(chainOf('Post')).toBe('builder');
  inProject('post.yaml', 'coder');
  expect(chainOf('post')).toBe('writer');
  expect(() => chainOf('psot')).toThrow('Did you mean post?');
});
