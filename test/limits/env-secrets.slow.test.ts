import { expect, test } from 'vitest';
import { armatureIn } from '../support/cli.js';
import { writeFiles } from '../support/project.js';
import { tempFolder } from '../support/temp.js';

test('a file of a million secrets stops no turn, and its first ones are masked', async () => {
  const folder = tempFolder();
  const lines = Array.from({ length: 1e6 }, (_, at) => `K${at}_SECRET=value-${at}-abcdefghij`);
  writeFiles(folder, { '.env.old': lines.join('\n') });
  const { run, model } = await armatureIn(folder, ['No.'], {
    env: { NODE_OPTIONS: '--max-old-space-size=256' },
  });
  const { stdout } = await run(['Is value-7-abcdefghij in use?'], { input: '' });
  expect(stdout).toBe('No.');
  expect(model.requests[0].messages[0].text).toContain('Is [redacted] in use?');
});
