import { describe, expect, it, onTestFinished } from 'vitest';
import { lesson } from '../../src/agents/small/lesson.js';
import { App } from '../../src/app/app.js';
import { isLooping } from '../../src/providers/local/looping.js';
import { sketchSchema } from '../../src/solidx/sketch/schema.js';
import { armatureIn, callOf } from '../support/cli.js';
import { CRM_BLUEPRINT } from '../support/crm.js';
import { apply, fixtureProject, readMetadata, snapshot } from '../support/project.js';
import { tempFolder } from '../support/temp.js';

const env = { ARMATURE_MODELS__DEFAULT__SMALL: 'true' };
const pick = (agent = 'solidx_agent') => callOf('plan', { agent });
const addTo = (model, field) =>
  callOf('solid_apply', { module: 'sales', models: [{ name: model, fields: [field] }], start: false });
const lastText = ({ messages }) => messages.at(-1).text;

async function crmProject() {
  const project = fixtureProject();
  await apply(project, CRM_BLUEPRINT);
  return project;
}

describe('a small model', () => {
  it('changes the project in two calls, and the report is the answer', async () => {
    const project = await crmProject();
    const script = [pick(), addTo('leads', { name: 'score', type: 'integer' })];
    const { run, runJson, model } = await armatureIn(project.root, script, { env });
    const { events } = await runJson(['give leads a score']);
    expect(events.at(-1).approvals[0].preview.summary.join()).toContain('Used the module crm');
    const { exitCode, stdout } = await run(['approve', events[0].sessionId]);
    expect([exitCode, model.requests.length, model.refusals]).toEqual([0, 2, []]);
    expect(stdout).toMatch(/^Wrote 1 file.*score/s);
    expect(readMetadata(project, 'crm').moduleMetadata.models[0].fields.at(-1).type).toBe('int');
    expect(model.requests.map(lastText)).toEqual([
      'give leads a score',
      'Modules: crm (lead)\nRequest: give leads a score',
    ]);
    expect(model.requests[1].tools).not.toContain('bash');
  });

  it('has a field that nobody asked for left out, unless the user edits the models', async () => {
    const fields = { score: { type: 'integer' }, mood: { type: 'shortText' }, crm: { type: 'date' } };
    const sketch = (given) => ({ module: 'crm', models: [{ name: 'lead', fields: given }], start: false });
    const script = [pick(), callOf('solid_apply', sketch(fields))];
    const project = await crmProject();
    const armature = await armatureIn(project.root, script, { env });
    const app = new App({ cwd: project.root, env: armature.env });
    onTestFinished(() => app.close());
    const session = app.newSession(() => {});
    const [first] = (await session.send('give leads a score')).approvals;
    expect(first.preview.summary).toContain('Left out what you did not ask for: lead.mood, lead.crm.');
    expect(first.preview.detail.text).not.toContain('mood');
    const args = sketch({ score: fields.score, rank: fields.score });
    const [second] = (await session.answer(first.id, { decision: 'edit', args })).approvals;
    expect(second.preview.summary.join()).toContain('lead.rank');
  });

  it('says what a menu takes, and makes no fields of it', async () => {
    const project = await crmProject();
    const before = snapshot(project.root);
    const script = [pick(), addTo('lead', { name: 'sales', type: 'shortText' })];
    const { run } = await armatureIn(project.root, script, { env });
    const { stdout, stderr } = await run(['--yes', 'put leads under a Sales menu']);
    expect(stdout + stderr).toMatch(/Nothing was changed.*"menu".*blueprint.*larger model/);
    expect(snapshot(project.root)).toEqual(before);
  });

  it('offers to start the app unless it says otherwise, and stops at a rejection', async () => {
    const project = fixtureProject();
    const before = snapshot(project.root);
    const script = [pick(), callOf('solid_apply', CRM_BLUEPRINT)];
    const { run, runJson, model } = await armatureIn(project.root, script, { env });
    const { events } = await runJson(['a crm']);
    expect(events.at(-1).approvals[0].preview.title).toMatch(/and start it$/);
    expect((await run(['reject', events[0].sessionId])).stdout).toContain('not done');
    expect([model.requests.length, snapshot(project.root)]).toEqual([2, before]);
  });

  it('gets three tries at a faulty call, and the user gets the fault', async () => {
    const faulty = addTo('lead', { name: 'score', type: 'integer', default: 'lots' });
    const script = [pick(), faulty, faulty, faulty];
    const { run, model } = await armatureIn((await crmProject()).root, script, { env });
    const { exitCode, stderr } = await run(['give leads a score, lots by default']);
    expect([exitCode, model.requests.length]).toEqual([1, 4]);
    expect(lastText(model.requests[2])).toContain('"lots" does not fit');
    expect(stderr).toMatch(/in 3 tries.*"lots" does not fit/s);
  });

  it('answers from the metadata, and tells the next step of the message before', async () => {
    const script = [pick(), callOf('get_metadata', { model: 'lead' }), pick('generic_executor_agent'), 'Hi.'];
    const { run, model } = await armatureIn((await crmProject()).root, script, { env });
    expect((await run(['what has a lead?'])).stdout).toContain('phone');
    expect((await run(['--continue', 'put it in words'])).stdout).toBe('Hi.');
    expect(JSON.stringify(model.requests[2].messages)).not.toContain('what has a lead?');
    expect(lastText(model.requests[3])).toBe('Earlier: what has a lead?\nRequest: put it in words');
  });

  it('must use a tool before it answers as a specialist', async () => {
    const call = (name, args) => JSON.stringify({ name, arguments: args });
    const chart = { type: 'bar', title: 'Sales', series: [{ values: [1, 2] }] };
    const script = [
      call('plan', { agent: 'chart_generator_agent' }),
      call('render_chart', chart),
      '{"answer":"Done."}',
    ];
    const { run, model } = await armatureIn(tempFolder(), script, { env, provider: 'ollama' });
    expect((await run(['chart 1 and 2'])).stdout).toContain('Done.');
    const mayAnswer = model.requests.map(({ raw }) => JSON.stringify(raw.format).includes('"answer"'));
    expect(mayAnswer).toEqual([true, false, true]);
  });

  it('may write no more fields than the request can name', async () => {
    const script = [pick(), 'No.', pick(), 'No.'];
    const { run, model } = await armatureIn((await crmProject()).root, script, { env });
    for (const request of ['give leads a score', 'give leads the usual fields']) await run([request]);
    const limits = [1, 3].map(
      (at) => /"maxProperties":(\d+)/.exec(JSON.stringify(model.requests[at].raw))?.[1],
    );
    expect(limits).toEqual(['5', undefined]);
  });

  it('can only make a project where there is none', async () => {
    const script = [pick(), callOf('solid_new', { name: 'crm-app' })];
    const { runJson, model } = await armatureIn(tempFolder(), script, { env });
    expect((await runJson(['a crm'])).events.at(-1).approvals).toMatchObject([{ tool: 'solid_new' }]);
    expect(model.requests[1].tools).toEqual(['solid_new']);
  });

  it('is shown only examples that it could write itself', () => {
    const sketches = lesson('solidx_agent')
      .examples.flatMap((message) => (message.role === 'assistant' ? message.calls : []))
      .filter(({ name }) => name === 'solid_apply');
    expect(sketches.length).toBeGreaterThan(0);
    for (const { args } of sketches)
      expect(JSON.stringify(sketchSchema().parse(args))).toBe(JSON.stringify(args));
  });

  it('is stopped when it loops, and not for a list of like entries', () => {
    const times = (count, entry) => Array.from({ length: count }, (_, index) => entry(index)).flat();
    expect(isLooping([7, 8, ...times(40, () => [1, 2, 3])])).toBe(true);
    expect(isLooping(times(10, () => [1, 2, 3]))).toBe(false);
    expect(isLooping(times(100, (index) => [1, 2, 100 + index, 3]))).toBe(false);
  });
});
