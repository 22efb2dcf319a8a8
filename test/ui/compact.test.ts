import { expect, it } from 'vitest';
import { chatWith } from './support.js';

it('/compact says so in one line, the gauge follows, and a reopened session goes on from the summary', async () => {
  const long = { text: `${'word '.repeat(2000)}First answer.`, chunkSize: 5000 };
  const script = [
    long,
    { text: 'Second answer.', usage: { input: 16_000, output: 0 } },
    'NOTES',
    'Third answer.',
  ];
  const env = { ARMATURE_MODELS__DEFAULT__CONTEXT_LENGTH: '32000' };
  const { chat, model, reopen } = await chatWith(script, { env });
  await chat.send('/compact');
  await chat.waitFor('too short to compact');
  await chat.send('one');
  await chat.waitFor('First answer.');
  await chat.send('two');
  await chat.waitFor('50% context');
  await chat.send('/compact the field names');
  await chat.waitFor((screen) =>
    /Compacted the conversation: about [\d,]+ → [\d,]+ tokens\..* \d% context/s.test(screen),
  );
  expect(model.requests[2].messages[0].text).toContain('keep this: the field names');

  const later = reopen({ args: ['--continue'] });
  await later.waitFor('Compacted the conversation');
  await later.send('three');
  await later.waitFor('Third answer.');
  expect(model.requests[3].messages.map(({ text }) => text)).toEqual([
    expect.stringMatching(/<summary>\nNOTES\n<\/summary>\n\n<project>.*\n\ntwo$/s),
    'Second answer.',
    'three',
  ]);
});
