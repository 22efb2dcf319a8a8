import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planToMermaid } from '../../../src/runtime/graph/mermaid.js';

test('a plan is drawn with its needs and how far each step got', () => {
  const steps = [
    { id: 'end', agent: 'research_agent', task: 'Find "facts"', needs: [], status: 'done' },
    { id: 'b', agent: 'solidx_agent', task: 'Build', needs: ['end'], status: 'pending' },
  ];
  expect(planToMermaid(steps).split('\n  ')).toEqual([
    'flowchart TD',
    'n0["✓ Find #34;facts#34; · research_agent"]',
    'n1["Build · solidx_agent"]',
    'n0 --> n1',
    'style n0 stroke:#1a7f37,stroke-width:2px',
  ]);
});

test('no task, id or agent gets out of its label', () => {
  const piece = fc.constantFrom('"]', '\n', '<img src=x>', '%%{init}%%', '`', 'click n0', '\x1b[2J', '#1;');
  const text = fc.array(fc.oneof(piece, fc.string())).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(text, text, text, (id, agent, task) => {
      const drawn = planToMermaid([{ id, agent, task, needs: [] }]);
      expect(drawn).toMatch(/^flowchart TD\n {2}n0\["([^"#%<>`\]\p{Cc}]|#\d+;)*"\]$/u);
    }),
    { seed: 1 },
  );
});
