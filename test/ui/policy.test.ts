import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { armatureIn, callOf, planFor } from '../support/cli.js';
import { fixtureProject, writeFiles } from '../support/project.js';
import { tempFolder } from '../support/temp.js';
import { startChat } from '../support/terminal.js';
import { chatWith } from './support.js';

it('trusts what it has shown, then lists, explains and removes rules of every origin', async () => {
  const { root } = fixtureProject();
  const settings = '.armature/settings.yaml';
  writeFiles(root, {
    [settings]: 'policy:\n  rules:\n    - { tool: bash, command: rm, decision: reject }\n',
  });
  const script = [planFor('solidx_agent'), callOf('bash', { command: 'echo hi' }), 'All done.'];
  const { chat } = await chatWith(script, { cwd: root, rows: 50 });
  await chat.waitFor('Ignored until you trust this project: .armature/settings.yaml');
  await chat.send('/trust');
  await chat.waitFor(/Trust exactly this content.*command: rm/s);
  await chat.press('y');
  await chat.waitFor('Trusted 1 item');

  await chat.send('Say hi');
  await chat.answer('s', 'enter');
  await chat.waitFor('All done.');
  await chat.send('/policy');
  await chat.waitFor(/1 +project +reject bash rm\s+2 +session +allow bash echo hi/);
  await chat.send('/policy why');
  await chat.waitFor(/approved +bash: echo hi · by \S+ \(chat\)/);
  await chat.send('/policy explain sudo rm x');
  await chat.waitFor('It would be refused');

  await chat.send('/policy remove 2');
  await chat.waitFor('from this session');
  await chat.send('/policy remove 1');
  await chat.waitFor('Removed "reject bash rm"');
  await chat.send('/policy explain echo hi');
  await chat.waitFor('It would ask first');
  expect(readFileSync(join(root, settings), 'utf8')).not.toContain('reject');
  await chat.send('/trust');
  await chat.waitFor('Trusted: .armature/settings.yaml');
});

it("shows a session's own project's mode, rules and trust when it is resumed from another folder", async () => {
  const { root } = fixtureProject();
  writeFiles(root, {
    '.armature/settings.yaml': 'policy: { rules: [{ tool: bash, command: rm, decision: reject }] }',
    '.env': 'ARMATURE_AGENT__MODE=human',
  });
  const { run, runJson, env } = await armatureIn(root, ['Hello.']);
  await run(['trust', 'grant']);
  const [{ sessionId }] = (await runJson(['Hi'])).events;
  const chat = startChat({ cwd: tempFolder(), env, args: ['--resume', sessionId], rows: 50 });
  onTestFinished(() => chat.close());
  await chat.ready();
  await chat.send('/policy');
  await chat.waitFor(/Mode human.*project +reject bash rm/s);
  await chat.send('/mode');
  await chat.waitFor('before every call (now)');
  await chat.send('/trust');
  await chat.waitFor('Trusted: .armature/settings.yaml, .env');
});

it('lists a rule that "always" saved once, and asks again when it is removed', async () => {
  const script = [planFor('solidx_agent'), callOf('bash', { command: 'echo hi' }), 'All done.'];
  const { chat } = await chatWith(script, { rows: 50 });
  await chat.send('Say hi');
  await chat.answer('a', 'enter');
  await chat.waitFor('All done.');
  await chat.send('/policy');
  await chat.waitFor(/1 +saved +allow bash echo hi\s+More:/);
  await chat.send('/policy remove 1');
  await chat.waitFor('Removed "allow bash echo hi"');
  await chat.send('/policy explain echo hi');
  await chat.waitFor('It would ask first');
});
