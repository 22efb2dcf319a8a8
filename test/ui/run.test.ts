import { expect, test } from 'vitest';
import { planDiagram } from '../../src/runtime/graph/mermaid.js';
import { drawFlowchart } from '../../src/ui/text/flowchart.js';
import { widthOf } from '../../src/ui/text/width.js';
import { chatWith } from './support.js';

test('/run completes roles, runs a chain, and /plan draws it', async () => {
  const { chat } = await chatWith(['A draft.', 'The final text.']);
  await chat.waitFor('› Describe');
  await chat.press('/run writer >> ed');
  await chat.waitFor('Corrects and tightens');
  await chat.press('\t');
  await chat.send('about cats');
  const screen = await chat.waitFor(/Plan 2\/2.*The final text.*› Describe/s);
  expect(screen.match(/The final text/g)).toHaveLength(1);
  await chat.send('/plan graph');
  await chat.waitFor(/│ ✓ writer.*▼.*│ ✓ editor/s);
  await chat.send('/run');
  await chat.waitFor(/None yet.*researcher/s);
});

const step = (id, task, needs = []) => ({ id, agent: 'a', task, needs });

test('a box keeps its shape around any text', () => {
  const rows = drawFlowchart(
    planDiagram([step('1', '日本語 "x"] --> y <br> **b** \\n 👩‍👩‍👧 e\u0301 \x1b[2J')]),
    80,
  );
  expect(new Set(rows.map(widthOf)).size).toBe(1);
  expect(rows.join('')).toMatch(/日本語 ”x”\) --› y/);
  expect(rows.join('')).not.toContain('\x1b');
});

test('a plan too wide to draw is listed', () => {
  const steps = [...'abcdefgh'].map((id) => step(id, 'A long task for one step'));
  const rows = drawFlowchart(planDiagram([...steps, step('z', 'Join', ['a', 'b'])]), 40);
  expect(rows.at(-1)).toBe('• z: Join · a (after a, b)');
});
