import { expect, it } from 'vitest';
import { fitOutput } from '../../src/runtime/long-output.js';
import { plainText } from '../../src/runtime/text.js';
import { toolRows } from '../../src/ui/transcript/item-rows.js';

it('shows what Python printed, and not just the name of the stream', () => {
  const item = {
    kind: 'tool',
    preview: { title: 'Run Python' },
    status: 'ok',
    output: 'stdout:\n246.0\nDone',
  };
  expect(toolRows(item, 80, false).map(plainText)).toEqual(['  ✓ Run Python · stdout: 246.0 (+1 more)']);
});

it('gives the whole size of a result that was cut', async () => {
  const output = await fitOutput({ putBlob() {} }, 'c1', 'line\n'.repeat(100_000));
  const item = { kind: 'tool', preview: { title: 'Run' }, status: 'ok', output };
  expect(toolRows(item, 80, false).map(plainText)).toEqual(['  ✓ Run · line (500,000 characters)']);
});
