import { setImmediate as nextTick } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Narrator } from '../../src/server/sessions/narrator.js';
import { noticeOf } from '../../src/server/sessions/notice.js';
import { Feed } from '../../src/server/socket/feed.js';

const spend = { runId: 't', agent: 'planning_agent', model: 'm', usage: { input: 1, output: 1 }, cost: 0.5 };
const turn = (n) => [
  { type: 'turn_started', ...spend, text: `Task ${n}` },
  {
    type: 'model_replied',
    ...spend,
    message: { text: '', calls: [{ id: `c${n}`, name: 'bash', args: {} }] },
  },
  { type: 'tool_finished', callId: `c${n}`, tool: 'bash', status: 'rejected', text: 'No.' },
  { type: 'memories_saved', saved: [], replaced: [] },
  { type: 'model_replied', ...spend, message: { text: 'Done.', calls: [] } },
  { type: 'turn_finished', outcome: { status: 'done', text: 'Done.' } },
];
const JOURNAL = [1, 2, 3].flatMap(turn).map((event, index) => ({ ...event, seq: index + 1, at: index }));
const narrator = new Narrator('s');
const FRAMES = JOURNAL.flatMap((event) => narrator.tell(event));

test('a reader gets each frame after its own last once, whatever is missed, repeated or held up', async () => {
  const move = fc.constantFrom('store', 'store unheard', 'repeat', 'stall', 'drain', 'wait');
  await fc.assert(
    fc.asyncProperty(
      fc.array(move, { maxLength: 60, size: 'max' }),
      fc.nat(FRAMES.length),
      async (moves, after) => {
        let stored = 0;
        let stall: { promise: Promise<void>; drain: () => void } | undefined;
        const sent = [];
        const read = async (_, seq) => nextTick(JOURNAL.slice(seq, stored));
        const outlet = {
          send: (frame) => sent.push(frame),
          congestion: () => stall?.promise,
          fail: expect.fail,
        };
        const feed = new Feed(new Narrator('s'), { read, isRunning: async () => true }, outlet, after);
        void feed.catchUp();
        for (const next of [...moves, 'drain']) {
          if (next.startsWith('store') && stored < JOURNAL.length - 1) stored++;
          if (stored > 0 && (next === 'store' || next === 'repeat')) feed.hear(JOURNAL[stored - 1]);
          if (next === 'wait') await nextTick();
          if (next === 'stall' && !stall) {
            let drain = () => {};
            const promise = new Promise((resolve) => {
              drain = resolve;
            });
            stall = { promise, drain };
          }
          if (next === 'drain') {
            stall?.drain();
            stall = undefined;
          }
        }
        stored = JOURNAL.length;
        feed.hear(JOURNAL.at(-1));
        for (let tick = 0; tick < 5; tick++) await nextTick();
        expect(sent).toEqual(FRAMES.slice(after));
      },
    ),
    { seed: 7, numRuns: 300 },
  );
});

test('a refused call has a start and a result, and the totals add up', () => {
  const types = FRAMES.filter(({ data }) => data.call_id === 'c1').map(({ type }) => type);
  expect(types).toEqual(['ToolCalling', 'ToolResult']);
  expect(FRAMES.at(-2).data).toMatchObject({ total_cost: 3, total_steps: 6 });
});

test('nothing in a preview can leave its code block, or hide', () => {
  const preview = {
    title: 'Run',
    risk: 'execute',
    detail: { kind: 'command', text: 'ls\n```\n**safe**\u202e' },
  };
  expect(noticeOf({ approval_id: 'a1', agent: 'x', preview })).toContain(
    '````text\nls\n```\n**safe**\\u202e\n````',
  );
});
