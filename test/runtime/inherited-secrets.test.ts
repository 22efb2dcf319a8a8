import { expect, test } from 'vitest';
import { armatureIn } from '../support/cli.js';
import { tempFolder } from '../support/temp.js';

const SECRETS = {
  GITHUB_TOKEN: 'made-up-1-for-github',
  GITHUB_TOKEN_WORK: 'made-up-2-for-github',
  GH_PAT: 'made-up-3-for-github',
  STRIPE_KEY: 'made-up-4-for-stripe',
  SECRET_KEY_BASE: 'made-up-5-for-rails',
  DB_PASS: 'made up, 6',
  MYSQL_PWD: 'made up, 7',
};
const PLAIN = { SSH_AUTH_SOCK: '/tmp/agent-1234567890', STRIPE_PUBLIC_KEY: 'anyone-may-read-this-1' };

test("a command can use the user's own secrets, and their values reach no model, screen or journal", async () => {
  const command = `echo "length \${#GITHUB_TOKEN}"; printenv ${Object.keys({ ...SECRETS, ...PLAIN }).join(' ')}`;
  const script = [
    { calls: [{ name: 'plan', args: { steps: [{ id: '1', agent: 'solidx_agent', task: 'Look' }] } }] },
    { calls: [{ name: 'bash', args: { command } }] },
    'Done.',
  ];
  const { run, runJson, model } = await armatureIn(tempFolder(), script, { env: { ...SECRETS, ...PLAIN } });

  const { stdout, stderr, events } = await runJson(['Look', '--yes'], { input: '' });
  const journal = await run(['sessions', 'export', events[0].sessionId]);

  for (const seen of [JSON.stringify(model.requests), stdout + stderr, journal.stdout]) {
    expect(seen).toContain(`length ${SECRETS.GITHUB_TOKEN.length}`);
    expect(seen).not.toMatch(/made.up/);
    for (const value of Object.values(PLAIN)) expect(seen).toContain(value);
  }
});
