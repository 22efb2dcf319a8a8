import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { armatureIn } from '../support/cli.js';
import { tinyCheckpoint } from '../support/hub.js';
import { tempFolder } from '../support/temp.js';

const CAPPED = { NODE_OPTIONS: '--max-old-space-size=256' };

function restate(file, changes) {
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), ...changes }));
}

async function sayHello(model) {
  const settings = Object.entries(model).map(([key, value]) => [`ARMATURE_MODELS__DEFAULT__${key}`, value]);
  const { run } = await armatureIn(tempFolder(), [], { env: { ...CAPPED, ...Object.fromEntries(settings) } });
  return run(['say hello'], { input: '' });
}

test.each([
  ['a huge config.json', (folder) => truncateSync(join(folder, 'config.json'), 500e6), /limit of 100 MB/],
  [
    'a huge header',
    (folder) => writeFileSync(join(folder, 'model.safetensors'), Buffer.alloc(16, 1)),
    /safetensors/,
  ],
  ['a huge vocabulary', (folder) => restate(join(folder, 'config.json'), { vocab_size: 1e9 }), /vocab_size/],
])("a model's folder with %s is refused", async (_, spoil, cause) => {
  const folder = tinyCheckpoint();
  spoil(folder);
  const { exitCode, stderr } = await sayHello({ PROVIDER: 'local', NAME: folder });
  expect(stderr).toMatch(cause);
  expect(stderr).toContain('Name a GGUF file');
  expect(exitCode).toBe(2);
});
