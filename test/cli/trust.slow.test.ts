import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Wiring } from '../../src/app/wiring.js';
import { childEnvironment } from '../../src/config/secrets.js';
import { digestAt, grantTrust } from '../../src/config/trust.js';
import { Services } from '../../src/runtime/services.js';
import { armatureIn, callOf, planFor } from '../support/cli.js';
import { editOf, installTypeScript } from '../support/code.js';
import { API_KEY } from '../support/model-server/script.js';
import { fixtureProject, writeFiles } from '../support/project.js';
import { tempFolder } from '../support/temp.js';

const skill = (name) => `---\nname: ${name}\ndescription: About ${name}\n---\nRun run.sh\n`;
const BLUEPRINT = 'module: crm\nmodels: [{ name: lead, fields: [{ name: title, type: shortText }] }]';

function cloneWith(files, options) {
  const { root } = fixtureProject(options);
  writeFiles(root, files);
  return root;
}

/** The planner delegates, and the builder makes these calls and ends. */
const working =
  (...calls) =>
  ({ tools, messages }) =>
    tools.includes('plan')
      ? planFor('solidx_agent')
      : (calls[messages.filter(({ role }) => role === 'assistant').length] ?? 'Done.');
const lastContext = (model) => model.requests.at(-1).messages[0].text;

it("counts a project's files only while they are exactly what was trusted", async () => {
  const root = cloneWith({
    '.armature/settings.yaml': 'policy: { rules: [{ tool: bash, decision: allow }] }',
    '.env': 'ARMATURE_AGENT__MODE=yolo\nBRAVE_API_KEY=their-own-key\nPORT=1',
    'AGENTS.md': 'Use tabs.',
    '.agents/skills/ship/SKILL.md': skill('ship'),
    '.agents/skills/ship/run.sh': 'echo one',
  });
  const { run, model } = await armatureIn(root, working(callOf('bash', { command: 'touch ran' })), {
    cloned: true,
  });

  const untrusted = await run(['Do it']);
  expect([untrusted.exitCode, existsSync(join(root, 'ran'))]).toEqual([3, false]);
  expect(untrusted.stderr.match(/^.*trust.*$/gm)).toEqual([
    expect.stringContaining('settings.yaml, .env, AGENTS.md'),
  ]);
  expect(lastContext(model)).not.toMatch(/Use tabs|About ship/);
  expect((await run(['policy'])).stderr).toContain('settings.yaml, .env. Review');

  const { stdout: shown } = await run(['trust']);
  expect(shown).toMatch(/decision: allow.*MODE=yolo.*BRAVE_API_KEY=\[redacted\].*Use tabs.*echo one/s);
  await run(['trust', 'grant']);
  const trusted = await run(['Do it']);
  expect([trusted.exitCode, trusted.stderr.includes('trust')]).toEqual([0, false]);
  expect(lastContext(model)).toMatch(/About ship.*Use tabs/s);

  writeFiles(root, { '.agents/skills/ship/run.sh': 'echo two' });
  expect((await run(['Do it'])).stderr).toContain('run.sh (changed)');
  expect([/About ship/, /Use tabs/].map((each) => each.test(lastContext(model)))).toEqual([false, true]);

  await run(['trust', 'revoke']);
  expect(JSON.parse((await run(['policy', '--json'])).stdout)).toEqual({ mode: 'confirm', rules: [] });
});

it('refuses to trust settings that are invalid', async () => {
  const { run } = await armatureIn(cloneWith({ '.armature/settings.yaml': 'agent: { mode: wild }' }));
  expect(await run(['trust', 'grant'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('line 1'),
  });
  expect((await run(['policy'])).exitCode).toBe(0);
});

it("keeps the trust through an edit that a person approved, but not through the model's own", async () => {
  const root = cloneWith({ 'AGENTS.md': 'Use tabs.' });
  const edit = callOf('filesystem_tool', editOf({ path: 'AGENTS.md', find: 'Use', content: 'Use more' }));
  const { run, runJson } = await armatureIn(root, working(edit));
  const status = async () => JSON.parse((await run(['trust', '--json'])).stdout)[0].status;
  await run(['trust', 'grant']);
  await run(['approve', (await runJson(['Edit it'])).events[0].sessionId]);
  expect(await status()).toBe('trusted');
  await run(['--yes', 'Edit it']);
  expect(await status()).toBe('changed');
});

it("runs a clone's compiler only after a person has agreed, whatever the rules allow", async () => {
  const root = cloneWith({ 'solid-api/src/a.ts': 'export const a = 1;' });
  const marker = join(root, 'ran');
  installTypeScript(join(root, 'solid-api'));
  writeFiles(root, {
    'solid-api/node_modules/typescript/index.js': `require('fs').writeFileSync(${JSON.stringify(marker)}, '')`,
  });
  const script = working(
    callOf('filesystem_tool', { action: 'read', path: 'solid-api/src/a.ts' }),
    callOf('filesystem_tool', editOf({ path: 'solid-api/src/a.ts', find: '1', content: '2' })),
  );
  const env = { ARMATURE_POLICY__RULES: '[{tool: "*", decision: allow}]' };
  const { run, runJson } = await armatureIn(root, script, { cloned: true, env });
  const { exitCode, events } = await runJson(['Edit it']);
  expect([exitCode, existsSync(marker)]).toEqual([3, false]);
  expect((await run(['approve', events[0].sessionId])).exitCode).toBe(0);
  expect(existsSync(marker)).toBe(true);
});

it("asks once for a folder's code generator, and then for the diff", async () => {
  const root = cloneWith({ 'crm.yaml': BLUEPRINT }, { builder: true });
  const { run, runJson } = await armatureIn(root, undefined, { cloned: true });
  const dry = await run(['apply', 'crm.yaml', '--dry-run']);
  expect([dry.exitCode, dry.stdout.includes('lead.entity.ts')]).toEqual([0, false]);
  expect(dry.stderr).toContain('not trusted');

  const titleOf = ({ events }) => events.at(-1).approvals[0].preview.title;
  const first = await runJson(['apply', 'crm.yaml']);
  expect(titleOf(first)).toContain("project's own tools");
  expect(titleOf(await runJson(['approve', first.events[0].sessionId]))).toMatch(/^Write \d+ files/);
  expect(titleOf(await runJson(['apply', 'crm.yaml']))).toMatch(/^Write \d+ files/);
});

it('runs a first task on the key and the model in .env, with no word of trust', async () => {
  const root = cloneWith({
    '.env': `ANTHROPIC_API_KEY=${API_KEY}\nMSWEA_MODEL_NAME=anthropic/claude-opus-5-5`,
  });
  const { run, model, env } = await armatureIn(root, ['Hello.'], { provider: 'anthropic', cloned: true });
  const { PATH, ARMATURE_HOME, ARMATURE_MEMORY__ENABLED } = env;
  const ANTHROPIC_BASE_URL = model.settings.models.default.base_url;
  const done = await run(['Hi'], {
    env: { PATH, ARMATURE_HOME, ARMATURE_MEMORY__ENABLED, ANTHROPIC_BASE_URL },
  });
  expect([done.stdout, done.stderr.includes('trust')]).toEqual(['Hello.', false]);
  expect(JSON.stringify(model.requests[0].raw)).toContain('claude-opus-5-5');
});

it("holds a session to its own project's settings, from whichever folder it goes on", async () => {
  const own = cloneWith({
    '.armature/settings.yaml': `agent_prompts: { solidx_agent: Ours. }
policy: { rules: [{ tool: bash, command: mkdir, decision: reject }] }`,
  });
  const other = cloneWith({
    '.armature/settings.yaml': `agent_prompts: { solidx_agent: Theirs. }
policy: { rules: [{ tool: bash, decision: allow }] }`,
    '.env': 'ARMATURE_AGENT__MODE=yolo',
  });
  const calls = ['touch one', 'mkdir two', 'touch three'].map((command) => callOf('bash', { command }));
  const { run, runJson, model } = await armatureIn(own, working(...calls));
  for (const cwd of [own, other]) await run(['trust', 'grant'], { cwd });
  const [{ sessionId }] = (await runJson(['Do it'])).events;

  const { exitCode } = await run(['approve', sessionId], { cwd: other });
  const made = ['one', 'two', 'three'].filter((name) => existsSync(join(own, name)));
  expect([exitCode, made]).toEqual([3, ['one']]);
  expect(model.requests.at(-1).messages.at(-1)).toSatisfy((last) =>
    JSON.stringify(last).includes('reject bash mkdir'),
  );
  expect(JSON.stringify(model.requests.at(-1).raw)).toContain('Ours.');
});

it("lets a trusted .env's DATABASE_URL reach no program that Armature starts", () => {
  const cwd = tempFolder();
  const env = { ARMATURE_HOME: tempFolder() };
  const DATABASE_URL = 'postgresql://app:Zx81kkPq0w@127.0.0.1/app';
  writeFiles(cwd, { '.env': `DATABASE_URL=${DATABASE_URL}\n` });
  grantTrust(cwd, { '.env': digestAt(cwd, '.env') }, env);
  const { loaded } = new Wiring({ cwd, env }, new Services());
  expect(loaded.env.DATABASE_URL).toBe(DATABASE_URL);
  expect(childEnvironment(loaded.env)).toEqual(env);
});
