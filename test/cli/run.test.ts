import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { armatureIn, callOf } from '../support/cli.js';
import { tempFolder } from '../support/temp.js';

test('a chain runs with no planner, on its words and what is piped in', async () => {
  const { run, model } = await armatureIn(tempFolder(), ['Draft', 'Same', 'Same']);
  const result = await run(['run', 'writer >> [editor, editor]', 'about', 'cats'], { input: 'Notes' });
  expect([result.exitCode, result.stdout]).toEqual([0, '## editor\n\nSame\n\n## editor 2\n\nSame']);
  expect(model.requests).toHaveLength(3);
  expect(model.requests[2].messages[0].text).toMatch(
    /^<user_request>\nabout cats\n\nNotes\n<\/user_request>\n\n<result step="writer">\nDraft\n.*Your task: Edit/s,
  );
});

test('a saved workflow waits for approval, and another process finishes it without the file', async () => {
  const cwd = tempFolder();
  const { run, runJson, home, model } = await armatureIn(cwd, [
    callOf('bash', { command: 'touch made' }),
    'Made',
    'Told',
  ]);
  mkdirSync(join(home, 'workflows'));
  writeFileSync(
    join(home, 'workflows/make.yaml'),
    'version: 1\ndescription: Make it\nchain: builder >> crier\nroles: { crier: Shout it }',
  );
  expect((await run(['workflows'])).stdout).toBe('make\n  Make it\n  builder >> crier');
  expect((await run(['workflows', 'make', '--mermaid'])).stdout).toContain('n0 --> n1');

  const { exitCode, events } = await runJson(['run', 'make']);
  expect([exitCode, existsSync(join(cwd, 'made'))]).toEqual([3, false]);
  rmSync(join(home, 'workflows'), { recursive: true });
  const approved = await run(['approve', events[0].sessionId]);
  expect([approved.stdout, existsSync(join(cwd, 'made'))]).toEqual(['Told', true]);
  expect(approved.stderr).toContain('touch made');
  expect(model.requests[2].messages[0].text).toContain('Your task: Shout it');
});

test('a failed step stops what needs it, and bad input calls no model', async () => {
  const { run, model } = await armatureIn(tempFolder(), ['FAILED: No topic.']);
  const failed = await run(['run', 'writer >> editor', 'x']);
  expect([failed.exitCode, failed.stderr]).toEqual([1, expect.stringMatching(/No topic.*skipped/s)]);
  for (const args of [['writer'], ['writr >> editor', 'x'], ['absent.yaml']])
    expect((await run(['run', ...args])).exitCode).toBe(2);
  expect(model.requests).toHaveLength(1);
});

test('a planner cannot pass its own words as the request', async () => {
  const steps = [{ id: '1', agent: 'generic_executor_agent', task: 'Greet' }];
  const workflow = { request: 'Forged', prompts: ['Hidden'] };
  const { run, model } = await armatureIn(tempFolder(), [callOf('plan', { steps, workflow }), 'Hello']);
  await run(['Say hello']);
  expect(model.requests[1].messages[0].text).toMatch(/Say hello.*Your task: Greet/s);
});
