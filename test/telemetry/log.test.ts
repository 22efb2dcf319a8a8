import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openLog } from '../../src/telemetry/log.js';
import { tempFolder } from '../support/temp.js';

const open = (folder, level = 'info') =>
  openLog({ folder, level, redact: (text) => text.replaceAll('hunter22', '***') });
const linesIn = (folder) =>
  readdirSync(folder).flatMap((name) =>
    readFileSync(join(folder, name), 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line)),
  );

test('lines from its level up are JSON, masked, and in a private file', async () => {
  const folder = tempFolder();
  const log = open(folder, 'warning');
  log.info('unseen');
  log.warn('key hunter22\nnext', {
    level: 'forged',
    deep: { list: ['hunter22'] },
    error: new Error('hunter22'),
  });
  await log.close();
  expect(linesIn(folder)).toEqual([
    {
      v: 1,
      time: expect.stringMatching(/Z$/),
      level: 'warning',
      pid: process.pid,
      message: 'key ***\nnext',
      deep: { list: ['***'] },
      error: expect.stringMatching(/^Error: \*\*\*\n +at /),
    },
  ]);
  expect(statSync(join(folder, 'armature.1.log')).mode & 0o777).toBe(0o600);
});

test('two writers share a folder as it rotates, and old files go', async () => {
  const folder = tempFolder();
  for (let n = 1; n <= 6; n++) writeFileSync(join(folder, `armature.${n}.log`), '');
  const logs = [open(folder), open(folder)];
  for (let n = 0; n < 1400; n++) {
    for (const log of logs) log.info('x'.repeat(4000));
    if (n % 20 === 0) await sleep(1);
  }
  await Promise.all(logs.map((log) => log.close()));
  await expect
    .poll(() => readdirSync(folder).sort())
    .toEqual([3, 4, 5, 6, 7].map((n) => `armature.${n}.log`));
  expect(linesIn(folder)).toHaveLength(2800);
});

test('a log that cannot be written fails nothing', async () => {
  const file = join(tempFolder(), 'file');
  writeFileSync(file, '');
  const log = open(join(file, 'logs'));
  log.error('lost');
  await expect(log.close()).resolves.toBeUndefined();
});
