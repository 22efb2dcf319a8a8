import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../src/config/paths.js';
import { metadataPath } from '../../src/solidx/project.js';
import { armatureIn, callOf, planFor } from '../support/cli.js';
import { CRM_BLUEPRINT, CRM_REQUEST, crmScript } from '../support/crm.js';
import { SERVED_PROVIDERS } from '../support/model-server/index.js';
import { apply, fixtureProject, readMetadata, snapshot } from '../support/project.js';
import { tempFolder } from '../support/temp.js';

const EXAMPLE = packagePath('examples', 'crm.yaml');
const modelsIn = (project) =>
  readMetadata(project, 'crm').moduleMetadata.models.map(({ singularName }) => singularName);

describe('a request in words', () => {
  it.each(SERVED_PROVIDERS)(
    'becomes a module after one approval and three model calls (%s)',
    async (provider) => {
      const project = fixtureProject();
      const { run, runJson, model } = await armatureIn(join(project.root, 'solid-ui'), crmScript(), {
        provider,
      });
      const { exitCode, events } = await runJson([CRM_REQUEST]);
      expect(exitCode).toBe(3);
      expect(await run(['approve', events[0].sessionId])).toMatchObject({
        exitCode: 0,
        stdout: 'That is all from the builder.',
      });
      expect(modelsIn(project)).toEqual(['lead', 'contact']);
      expect([model.requests.length, model.refusals]).toEqual([3, []]);
    },
  );

  it('previews the code with the metadata, and leaves the project byte-identical when rejected', async () => {
    const project = fixtureProject({ builder: true });
    const before = snapshot(project.root);
    const { run, runJson } = await armatureIn(project.root, crmScript());
    const { events } = await runJson([CRM_REQUEST]);
    expect(events.at(-1).approvals[0].preview.detail.text).toMatch(/crm-metadata\.json.*export class Lead /s);
    expect((await run(['reject', events[0].sessionId])).exitCode).toBe(0);
    expect(snapshot(project.root)).toEqual(before);
  });

  it('gives the builder an outline of the project, in requests that stay small', async () => {
    const project = fixtureProject();
    await apply(project, CRM_BLUEPRINT);
    const env = { SOLIDX_PROJECT_ROOT: project.root };
    const { run, model } = await armatureIn(tempFolder(), [planFor('solidx_agent'), 'Two models.'], { env });
    await run(['Which models are there?']);
    expect(model.requests[1].messages[0].text).toMatch(/lead.*phone.*contact/s);
    const [planner, builder] = model.requests.map(({ raw }) => JSON.stringify(raw).length);
    expect(planner).toBeLessThan(4000);
    expect(builder).toBeLessThan(12_000);
  });

  it('offers to make a project when there is none', async () => {
    const folder = tempFolder();
    const calls = [
      ...callOf('solid_new', { name: 'crm-app' }).calls,
      ...callOf('solid_apply', CRM_BLUEPRINT).calls,
    ];
    const { runJson, model } = await armatureIn(folder, [planFor('solidx_agent'), { calls }]);
    const { events } = await runJson([CRM_REQUEST]);
    expect(model.requests[1].messages[0].text).toContain('There is no SolidX project');
    expect(events.at(-1).approvals).toMatchObject([
      { preview: { title: 'Make a new SolidX project, crm-app' } },
    ]);
    expect(snapshot(folder)).toEqual({});
  });
});

describe('armature apply', () => {
  it('leaves --continue with the conversation before it', async () => {
    const { run, model } = await armatureIn(fixtureProject().root, ['Noted.', 'Still noted.']);
    await run(['Leads come next']);
    expect((await run(['apply', EXAMPLE, '--yes'])).exitCode).toBe(0);
    await run(['--continue', 'And now?']);
    expect(model.requests[1].messages.map(({ text }) => text)).toContain('Noted.');
  });

  it('writes nothing in a dry run, writes with --yes, and changes nothing the second time', async () => {
    const project = fixtureProject();
    const { run } = await armatureIn(project.root);
    const before = snapshot(project.root);
    expect(await run(['apply', EXAMPLE, '--dry-run'])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('+++'),
    });
    expect(snapshot(project.root)).toEqual(before);

    expect((await run(['apply', EXAMPLE, '--yes'])).exitCode).toBe(0);
    expect(modelsIn(project)).toContain('lead');
    expect(await run(['apply', EXAMPLE])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('nothing changed'),
    });
  });

  it('waits for approval, and refuses it once a previewed file has changed', async () => {
    const project = fixtureProject();
    await apply(project, {
      module: 'crm',
      models: [{ name: 'note', fields: [{ name: 'title', type: 'shortText' }] }],
    });
    const { run, runJson } = await armatureIn(project.root);
    const { exitCode, events } = await runJson(['apply', EXAMPLE]);
    expect(exitCode).toBe(3);
    appendFileSync(join(project.root, metadataPath(project, 'crm')), '\n');
    expect((await run(['approve', events[0].sessionId])).stderr).toContain('changed since the preview');
    expect(modelsIn(project)).toEqual(['note']);
  });

  it('asks, even with --yes, before a change that would erase the values of a database it cannot see', async () => {
    const project = fixtureProject();
    await apply(project, CRM_BLUEPRINT);
    const { run } = await armatureIn(project.root);
    const change = (field) => {
      const file = join(tempFolder(), 'change.json');
      writeFileSync(file, JSON.stringify({ module: 'crm', models: [{ name: 'lead', fields: [field] }] }));
      return run(['apply', file, '--yes']);
    };
    expect((await change({ name: 'email', required: true })).exitCode).toBe(0);
    const before = snapshot(project.root);
    for (const erasing of [{ type: 'int' }, { remove: true }]) {
      expect(await change({ name: 'phone', ...erasing })).toMatchObject({
        exitCode: 3,
        stderr: expect.stringContaining('will lose its values of lead.phone'),
      });
    }
    expect(snapshot(project.root)).toEqual(before);
  });

  it('puts what a change does, and its warning, below the diff that would push them off the screen', async () => {
    const project = fixtureProject();
    await apply(project, CRM_BLUEPRINT);
    const { run } = await armatureIn(project.root);
    const file = join(tempFolder(), 'change.yaml');
    writeFileSync(file, '{ module: crm, models: [{ name: lead, fields: [{ name: phone, remove: true }] }] }');
    const { stderr } = await run(['apply', file]);
    expect(stderr.slice(stderr.lastIndexOf('\n@@ '))).toMatch(
      /asks: Write.*Remove the field lead\.phone.*Careful: it can lose data\.\s+Waiting for approval/s,
    );
  });

  it('exits with 2 and the cause for a faulty blueprint, a missing file or no project', async () => {
    const project = fixtureProject();
    const faulty = join(tempFolder(), 'faulty.yaml');
    writeFileSync(
      faulty,
      'module: crm\nmodels:\n  - name: lead\n    fields:\n      - { name: age, type: colour }\n',
    );
    const { run } = await armatureIn(project.root);
    const refusal = (cause) => ({ exitCode: 2, stderr: expect.stringContaining(cause) });
    expect(await run(['apply', faulty, '--yes'])).toMatchObject(refusal('colour'));
    expect(await run(['apply', 'absent.yaml'])).toMatchObject(refusal('absent.yaml'));
    expect(await run(['apply', EXAMPLE], { cwd: tempFolder() })).toMatchObject(refusal('armature new'));
  });
});
