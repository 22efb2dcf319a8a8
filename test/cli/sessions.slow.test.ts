import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { armatureIn } from '../support/cli.js';
import { storeEnv, withStoreServers } from '../support/stores.js';
import { tempFolder } from '../support/temp.js';

const settingsFor = withStoreServers();

it('moves a session through every store, and goes on with it', async () => {
  const { run, model } = await armatureIn(tempFolder(), ['First answer', 'Second answer']);
  await run(['Say something']);
  const { stdout: original } = await run(['sessions', 'export', '--all']);
  let input = original;
  let env;
  for (const type of ['json', 'redis', 'dynamodb']) {
    env = { ...model.env, ...storeEnv(settingsFor(type)) };
    const home = { PATH: process.env.PATH, HOME: tempFolder(), ARMATURE_MEMORY__ENABLED: 'false' };
    env = { ...home, ...env };
    expect(await run(['sessions', 'import', '-'], { env, input })).toMatchObject({ exitCode: 0, stderr: '' });
    input = (await run(['sessions', 'export', '--all'], { env })).stdout;
    expect(input).toBe(original);
  }
  expect((await run(['--continue', 'And more'], { env })).stdout).toBe('Second answer');
  expect(model.requests[1].messages.map(({ text }) => text)).toContain('First answer');
});

it('forks, exports to a private file, and deletes by the whole id only', async () => {
  const folder = tempFolder();
  const { run, runJson, home } = await armatureIn(folder, ['Noted']);
  const [{ sessionId: id }] = (await runJson(['The word is xylophone'])).events;
  const { stdout: fork } = await run(['sessions', 'fork', id.slice(0, 6), '--turn', '1']);
  expect((await run(['sessions', '-n', '1'])).stdout).toMatch(new RegExp(`^${fork} .* xylophone$`));

  const exported = () => run(['sessions', 'export', id, '-o', 'saved.jsonl']);
  expect((await exported()).stderr).toBe('Wrote 1 session to saved.jsonl.');
  expect(statSync(join(folder, 'saved.jsonl')).mode & 0o077).toBe(0);
  expect(await exported()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('already exists') });

  expect((await run(['sessions', 'delete', id.slice(0, 6)])).exitCode).toBe(2);
  expect((await run(['sessions', 'delete', id, fork])).exitCode).toBe(0);
  expect(readFileSync(join(home, 'sessions.db'), 'latin1')).not.toContain('xylophone');
  expect((await run(['sessions', 'import', 'saved.jsonl'])).stdout).toBe(`Imported ${id}.`);
});

it('refuses a Redis address beside another type of store', async () => {
  const { run } = await armatureIn(tempFolder(), undefined, {
    env: storeEnv({ url: 'redis://127.0.0.1:1' }),
  });
  expect(await run(['sessions'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('store.type redis'),
  });
});
