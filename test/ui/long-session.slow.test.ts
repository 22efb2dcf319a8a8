import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI, callOf, planFor } from '../support/cli.js';
import { storeLongSession } from '../support/long-session.js';
import { tempFolder } from '../support/temp.js';
import { chatWith } from './support.js';

const HEAP_CEILING = 80e6;

it('keeps a small heap and small frames after 5,000 messages and 200 MB of tool output', {
  timeout: 120_000,
}, async () => {
  const cwd = tempFolder();
  const probe = join(cwd, 'probe.cjs');
  writeFileSync(
    probe,
    "process.on('exit', () => { gc(); require('fs').writeFileSync('heap', String(process.memoryUsage().heapUsed)); });",
  );
  const flood = callOf('bash', { command: 'yes some output of a build | head -c 120000000' });
  const {
    chat: empty,
    reopen,
    home,
  } = await chatWith([planFor('solidx_agent'), flood, 'Flood over.'], { cwd });
  const bytesForKey = async (chat) => {
    const before = chat.output().length;
    await chat.press('~');
    await chat.waitFor('› ~');
    return chat.output().length - before;
  };
  const atStart = await bytesForKey(empty);

  // 2,500 turns of two results at the largest size that is stored: 80 MB.
  const id = await storeLongSession(home, cwd, { turns: 2500, results: 2, resultSize: 16_000 });
  const chat = reopen({
    command: [process.execPath, '--expose-gc', '-r', probe, CLI],
    args: ['--resume', id, '--yes'],
  });
  await chat.waitFor('Answer 2500');
  await chat.send('go');
  await chat.waitFor(/Flood over.*› Describe/s, 90_000);
  expect(await bytesForKey(chat)).toBeLessThan(atStart * 2);
  await chat.press('ctrl+home');
  await chat.waitFor('› Question 1\n');
  await chat.close();
  expect(Number(readFileSync(join(cwd, 'heap'), 'utf8'))).toBeLessThan(HEAP_CEILING);
});
