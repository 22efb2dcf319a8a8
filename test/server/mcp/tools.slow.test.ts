import { describe, expect, test } from 'vitest';
import { GENERATIONS, leadWith, mcpOn, WAYS } from '../../support/mcp-server.js';
import { fixtureProject, readMetadata, snapshot } from '../../support/project.js';

const modelOf = (project, name) =>
  readMetadata(project, 'crm').moduleMetadata.models.find(({ singularName }) => singularName === name);
const fieldOf = (project, model, name) => modelOf(project, model).fields.find((field) => field.name === name);

test.each(WAYS)('builds, reads, checks and undoes over %s, for a client of %s', async (way, generation) => {
  const { connect, project } = mcpOn({ project: fixtureProject({ builder: true }) });
  const { client, call } = await connect(way, generation);
  const { tools } = await client.listTools();
  expect(tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name)).toEqual([
    'get_metadata',
    'solid_get_module_metadata',
    'solid_get_model_metadata',
    'solid_get_field_metadata',
    'get_skill_content',
    'solid_status',
  ]);
  const before = snapshot(project.root, ['.armature']);

  const applied = await call('solid_apply', leadWith({ name: 'email', type: 'shortText' }));
  expect(applied).toEqual({ isError: false, text: expect.stringMatching(/backend code.*Call solid_up/s) });
  expect((await call('get_metadata', { model: 'lead' })).text).toContain('email');
  expect((await call('solid_check')).isError).toBe(false);
  expect((await call('solid_undo')).text).toMatch(/^Restored/);
  expect(snapshot(project.root, ['.armature'])).toEqual(before);

  const { resources } = await client.listResources();
  const { uri } = resources.find(({ name }) => name === 'blueprint-screens');
  expect((await client.readResource({ uri })).contents[0].text).toContain('JSON Schema of');
  await expect(client.readResource({ uri: 'solidx://skills/none' })).rejects.toThrow(/not found/i);
  const ref = { type: 'ref/prompt', name: 'use_skill' };
  const { completion } = await client.complete({ ref, argument: { name: 'skill_name', value: 'back' } });
  expect(completion.values).toEqual(['backend']);
  const prompt = await client.getPrompt({ name: 'solidx_build', arguments: { task: 'A {library}' } });
  expect(prompt.messages[0].content.text).toMatch(/A \{library\}$/);
});

describe("solidx-agent's names", () => {
  test('word blueprints, and read them back', async () => {
    const { connect, project } = mcpOn();
    const { call } = await connect('stdio', GENERATIONS[0]);
    for (const [name, args] of [
      ['solid_create_module', { module: 'crm', label: 'Sales', prompt: 'Make a CRM' }],
      ['solid_create_model_with_fields', { module_name: 'crm', model: 'Lead', fields: [{ name: 'name' }] }],
      [
        'solid_add_fields_to_model',
        { model: 'lead', fields: [{ name: 'hot', type: 'boolean', default: false }] },
      ],
      ['solid_update_layout', { model: 'lead', type: 'list', fields: ['hot', 'name'] }],
      ['solid_add_or_update_menu', { module: 'crm', name: 'Pipeline', items: ['lead'] }],
    ]) {
      expect(await call(name, args)).toEqual({ isError: false, text: expect.stringMatching(/^Wrote/) });
    }
    const { moduleMetadata, views, menus } = readMetadata(project, 'crm');
    expect(moduleMetadata.displayName).toBe('Sales');
    expect(fieldOf(project, 'lead', 'hot').defaultValue).toBe('false');
    const columns = views.find(({ type }) => type === 'list').layout.children;
    expect(columns.map(({ attrs }) => attrs.name)).toEqual(['hot', 'name']);
    expect(menus.map(({ displayName }) => displayName)).toContain('Pipeline');

    expect((await call('solid_get_module_metadata', { module_matches: 'CRM' })).text).toContain('lead');
    const query = {
      action: 'get_fields',
      prompt: 'x',
      module_name: 'crm',
      filters: '{"name":"hot","limit":5}',
    };
    expect((await call('get_metadata', query)).text).toMatch(
      /^\{"model":"lead".*"hot".*\n\nNot filtered by limit/,
    );
    expect((await call('get_metadata', { action: 'get_menus', module_name: 'crm' })).text).toContain(
      'Pipeline',
    );
    expect((await call('get_skill_content')).text).toContain('- backend: ');
    for (const concern of ['backend', 'frontend']) {
      expect(await call('get_skill_content', { concern })).toEqual({
        isError: false,
        text: expect.not.stringContaining('[Output cut'),
      });
    }
  });

  test("manage_data_model takes the platform's own keys in their envelope", async () => {
    const { connect, project } = mcpOn();
    const { call } = await connect('stdio', GENERATIONS[0]);
    const manage = (action, data, more = {}) =>
      call('manage_data_model', {
        action,
        prompt: 'x',
        data: { generation_status: 'success', data },
        ...more,
      });
    const moduleMetadata = { name: 'crm', displayName: 'CRM', defaultDataSource: 'default', isSystem: false };
    expect((await manage('create_module', { schema: { moduleMetadata } })).isError).toBe(false);
    const schema = {
      singularName: 'lead',
      pluralName: 'leads',
      tableName: 'leads',
      dataSource: 'default',
      enableSoftDelete: true,
      fields: [
        {
          name: 'title',
          type: 'shortText',
          ormType: 'varchar',
          length: 80,
          encrypt: false,
          regexPattern: '',
        },
        { name: 'code', type: 'shortText', required: true, unique: true, isUserKey: true },
        { name: 'stage', type: 'selectionStatic', selectionStaticValues: ['new:New'], defaultValue: null },
      ],
    };
    expect((await manage('create_model', { moduleUserKey: 'crm', schema })).text).toMatch(
      /^Wrote.*chooses these itself: tableName, ormType/s,
    );
    expect(modelOf(project, 'lead')).toMatchObject({ userKeyFieldUserKey: 'code', enableSoftDelete: true });

    const add = (field, more) =>
      manage('add_fields', { modelUserKey: 'lead', schemaPatch: { fieldsToAdd: [field] } }, more);
    const owner = {
      name: 'owner',
      type: 'relation',
      relationType: 'many-to-one',
      relationCoModelSingularName: 'user',
    };
    expect((await add(owner, { auto_apply: false })).text).toMatch(/^Nothing was changed.*owner/s);
    expect(fieldOf(project, 'lead', 'owner')).toBeUndefined();
    await add(owner);
    expect(fieldOf(project, 'lead', 'owner')).toMatchObject(owner);
    expect(await add({ name: 'pin', type: 'shortText', encrypt: true })).toEqual({
      isError: true,
      text: expect.stringContaining('"encrypt"'),
    });
  });
});

test('says what is wrong with a call, and changes nothing', async () => {
  const { connect, project } = mcpOn();
  const { call } = await connect('stdio', GENERATIONS[0]);
  const before = snapshot(project.root);
  for (const [name, args, message] of [
    ['solid_create_module', { prompt: 'Make a CRM' }, /no model to read a prompt.*Missing: module/],
    ['solid_add_fields_to_model', { model: 'leed', fields: ['x'] }, /no model "leed"/],
    ['solid_apply', { module: 'crm', models: [{ name: 'a', feilds: [] }] }, /"feilds".*models\[0\]/s],
    ['manage_data_model', { action: 'drop', data: {} }, /no such action/],
    ['manage_metadata', {}, /blueprint for solid_apply/],
    ['run_solidctl', { command: 'seed --prune' }, /no flags/],
    ['bash', { command: 'ls' }, /no shell/],
    ['filesystem_tool', { action: 'read', path: 'solid-api/.env' }, /no access to files/],
    ['get_skill_content', { concern: 'backend', file: '../../../package.json' }, /outside/],
    ['solid_status', { id: '../x' }, /No call of yours/],
  ]) {
    expect(await call(name, args)).toEqual({ isError: true, text: expect.stringMatching(message) });
  }
  await expect(call('solid_sheet', { file: 'a.csv' })).rejects.toThrow(/no tool "solid_sheet"/);
  expect(snapshot(project.root)).toEqual(before);
});

test('applies calls that come at once one after another, and keeps reads in one session', async () => {
  const { connect, project, run } = mcpOn();
  const { call } = await connect('http', GENERATIONS[1]);
  const names = ['a1', 'b2', 'c3', 'd4', 'e5', 'f6'];
  const results = await Promise.all(
    names.map((name) => call('solid_apply', leadWith({ name, type: 'int' }))),
  );
  expect(results.filter(({ isError }) => isError)).toEqual([]);
  expect(modelOf(project, 'lead').fields.map(({ name }) => name)).toEqual(expect.arrayContaining(names));
  for (const _ of names) expect((await call('get_metadata')).text).not.toContain('Warning');
  expect((await run(['sessions'])).stdout.match(/mcp get_metadata/g)).toHaveLength(1);
});

test('reads on after the session of its reads is deleted', async () => {
  const { connect, run } = mcpOn();
  const { call } = await connect('stdio', GENERATIONS[0]);
  const first = await call('get_metadata');
  const [{ id }] = JSON.parse((await run(['sessions', '--json'])).stdout);
  expect((await run(['sessions', 'delete', id])).exitCode).toBe(0);
  expect(await call('get_metadata')).toEqual(first);
});

test('holds a rule for solid_apply against every name for it', async () => {
  const settings = { policy: { rules: [{ tool: 'solid_apply', decision: 'reject' }] } };
  const { call } = await mcpOn({ settings }).connect('stdio', GENERATIONS[0]);
  expect(await call('solid_create_module', { module: 'crm' })).toEqual({
    isError: true,
    text: expect.stringContaining('refused by the rule'),
  });
});

test('starts with no project, and tells each call how to name one', async () => {
  const { call } = await mcpOn({ env: { SOLIDX_PROJECT_ROOT: '' } }).connect('stdio', GENERATIONS[0]);
  expect(await call('get_metadata')).toEqual({
    isError: true,
    text: expect.stringContaining('SOLIDX_PROJECT_ROOT'),
  });
});
