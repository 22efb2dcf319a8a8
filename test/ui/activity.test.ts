import { expect, it } from 'vitest';
import { plainText } from '../../src/runtime/text.js';
import { Activity } from '../../src/ui/transcript/activity.js';

it('shows the progress of a preview, until its request is made', () => {
  const activity = new Activity();
  const shown = () => plainText(activity.rows(80, Date.now()).join('\n'));
  activity.hear({ type: 'turn_started', agent: 'solidx_agent' });
  activity.hear({
    type: 'tool_progress',
    callId: 'c1',
    kind: 'status',
    text: 'Generating lead',
    at: Date.now(),
  });
  expect(shown()).toContain('solidx_agent · Generating lead');
  activity.hear({ type: 'approval_requested', approval: { callId: 'c1' } });
  expect(shown()).not.toContain('Generating');
});
