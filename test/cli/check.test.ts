import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fieldNode, worksProject } from '../support/check.js';
import { armatureIn, callOf, planFor } from '../support/cli.js';
import { readMetadata, snapshot, writeFiles } from '../support/project.js';
import { tempFolder } from '../support/temp.js';

const afterBadMerge = () =>
  worksProject(({ doc, form, role }) => {
    doc.actions.push(doc.actions[1]);
    form.layout.children[0].children.push(fieldNode('phone\x1b[2J'));
    role.permissions.push('PayrollController.run');
  });

test('"Seeding fails since the merge, and one form is blank": each fault is named with its place, then fixed', async () => {
  const [sound, project] = [await worksProject(), await afterBadMerge()];
  const { run } = await armatureIn(project.root);
  const read = ({ root, file }) => readFileSync(join(root, file), 'utf8');
  const json = await run(['check', '--json']);
  expect(json.exitCode).toBe(1);
  const findings = JSON.parse(json.stdout);
  const lines = read(project).split('\n');
  expect(
    Object.fromEntries(findings.map(({ code, line, column }) => [code, lines[line - 1].slice(column - 1)])),
  ).toEqual({
    'duplicate-name': '{',
    'unknown-layout-field': '"name": "phone\\u001b[2J"',
    'unknown-permission': '"PayrollController.run"',
  });
  const { stdout } = await run(['check']);
  for (const { line, column } of findings) expect(stdout).toContain(`  ${project.file}:${line}:${column}\n`);
  expect(stdout).toMatch(/\n3 errors and 0 warnings in 1 module; --fix repairs 3\.$/);
  expect(stdout).not.toContain('\x1b');

  const before = snapshot(project.root);
  expect((await run(['check', '--fix', '--dry-run'])).stdout).toContain('-        "PayrollController.run"');
  expect((await run(['check', '--fix'])).exitCode).toBe(3);
  expect(snapshot(project.root)).toEqual(before);
  expect(await run(['check', '--fix', '--yes'])).toMatchObject({
    exitCode: 0,
    stdout: 'Made 3 repairs.\n\nNo faults in 1 module.',
  });
  expect(read(project)).toBe(read(sound));
}, 60_000);

test.each([
  [1, ({ site }) => Object.assign(site, { dataSourceType: 'paper', displayName: undefined })],
  [
    0,
    ({ doc }) => Object.assign(doc, { users: [{ username: 'a\nerror ', password: 'b' }], menus: undefined }),
  ],
])('--fix exits with %i, as what it leaves is an error or a warning', async (exitCode, damage) => {
  const { run } = await armatureIn((await worksProject(damage)).root);
  const stdout = expect.stringMatching(RegExp(`^Made 1 repair[^]*\\n${exitCode} errors? and `));
  expect(await run(['check', '--fix', '--yes'])).toMatchObject({ exitCode, stdout });
});

test('"Our module stopped picking up changes": the file and its templates move, and the flags are converted', async () => {
  const project = await worksProject(({ doc, site, worker }) => {
    Object.assign(site, { isLegacyTable: true, isLegacyTableWithId: true, legacyTableType: undefined });
    Object.assign(worker, { isLegacyTable: false, isLegacyTableWithId: false, legacyTableType: undefined });
    doc.emailTemplates = [{ name: 'hi', displayName: 'Hi', body: 'hi.handlebars.html' }];
  });
  const old = 'solid-api/module-metadata/works';
  rmSync(join(project.root, project.file));
  writeFiles(project.root, {
    [`${old}/works-metadata.json`]: JSON.stringify(project.doc, null, 2),
    [`${old}/email-templates/hi.handlebars.html`]: 'Hi {{name}}',
  });
  const { run } = await armatureIn(project.root);
  const codes = JSON.parse((await run(['check', '--json'])).stdout).map(({ code }) => code);
  expect(codes).toEqual(['ignored-location', 'legacy-flags', 'obsolete-flags']);

  expect((await run(['check', `${old}/works-metadata.json`, '--fix', '--yes'])).exitCode).toBe(0);
  const files = snapshot(project.root);
  expect(Object.keys(files).filter((path) => path.startsWith(old) && files[path] !== null)).toEqual([]);
  expect(files['solid-api/src/works/metadata/email-templates/hi.handlebars.html']).toBe('Hi {{name}}');
  for (const [index, legacyTableType] of ['generated_id', 'none'].entries()) {
    const flags = { isLegacyTable: undefined, isLegacyTableWithId: undefined, legacyTableType };
    Object.assign(project.doc.moduleMetadata.models[index], flags);
  }
  expect(readMetadata(project, 'works')).toEqual(project.doc);
}, 60_000);

test('"What points at the site model, and who can edit sites?" is answered, and nothing changes', async () => {
  const project = await worksProject(({ doc }) => {
    const securityRuleConfig = { filters: { createdBy: { $eq: '$activeUserId' } } };
    doc.securityRules = [
      { name: 'own-sites', roleUserKey: 'Manager', modelMetadataUserKey: 'site', securityRuleConfig },
    ];
  });
  const before = snapshot(project.root);
  const script = [planFor('solidx_agent'), callOf('get_metadata', { model: 'site' }), 'Done.'];
  const { runJson } = await armatureIn(project.root, script);
  const { stdout, exitCode } = await runJson(['What points at the site model, and who can edit sites?']);
  expect(exitCode).toBe(0);
  for (const part of [
    'worker.site (many-to-one)',
    'site-form-view',
    'worker-list-view',
    'Clerk: Site read',
    'own-sites',
  ])
    expect(stdout).toContain(part);
  expect(stdout).toContain('may edit:\\n  Admin\\n  Manager (only the rows of own-sites)\\n');
  expect(snapshot(project.root)).toEqual(before);
}, 60_000);

test('a path may be any folder of a project, and a wrong one is bad input', async () => {
  const project = await afterBadMerge();
  const { run } = await armatureIn(tempFolder());
  for (const path of ['.', 'solid-ui', 'solid-api/src/works', project.file])
    expect(JSON.parse((await run(['check', join(project.root, path), '--json'])).stdout)).toHaveLength(3);
  for (const args of [[], ['.'], ['nothing.json']]) expect((await run(['check', ...args])).exitCode).toBe(2);
}, 60_000);

test('a change that was left half written in an untrusted folder does not start its database', async () => {
  const { root } = await worksProject();
  writeFiles(root, { '.armature/changes/pending.json': '{}', '.armature/postgres/PG_VERSION': '16' });
  const { run } = await armatureIn(root, undefined, { cloned: true });
  for (const args of [['schema'], ['check', '--fix']]) {
    const { stdout, stderr } = await run(args);
    expect(stdout + stderr).toContain('this folder is not trusted');
  }
});
