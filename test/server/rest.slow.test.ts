import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { armatureIn, callOf, planFor } from '../support/cli.js';
import { CRM_BLUEPRINT } from '../support/crm.js';
import { apply, fixtureProject, readMetadata } from '../support/project.js';
import { bearer, served, TOKEN } from '../support/server.js';
import { tempFolder } from '../support/temp.js';

const TOUCH = [planFor('solidx_agent'), callOf('bash', { command: 'touch made' })];

test('a task is run, listed, read and deleted, and each answer fits the OpenAPI document', async () => {
  const { api, url, run } = await served(['One.', 'Two.']);
  const { paths } = await (await fetch(`${url}/openapi.json`, { headers: bearer(TOKEN) })).json();
  const ajv = new Ajv2020({ strict: false });
  let id = '';
  const checked = async (method, path, body = undefined, query = '') => {
    const answer = await api(method.toUpperCase(), path.replace('{session_id}', id) + query, body);
    const { schema } =
      paths[`/api/agent${path}`][method].responses[answer.status].content['application/json'];
    expect(ajv.validate(schema, answer.body), ajv.errorsText()).toBe(true);
    return answer.body;
  };

  const first = await checked('post', '/run', { task: 'Count', user_id: 7 });
  expect(first).toMatchObject({ result: 'One.', status: 'done', total_steps: 1 });
  id = first.session_id;
  await checked('post', '/run', { task: 'Go on', session_id: id });
  expect(await checked('get', '/sessions')).toMatchObject([{ session_id: id, turn_count: 2, state: 'done' }]);
  const found = async (search) => (await checked('get', '/sessions', undefined, `?search=${search}`)).length;
  expect([await found('OUN'), await found('other')]).toEqual([1, 0]);
  expect(await checked('get', '/sessions/history')).toMatchObject([
    { preview: 'Count', created_at: expect.stringMatching(/^\d{4}-/) },
  ]);
  expect((await checked('get', '/sessions/{session_id}', undefined, '?after_seq=8')).events[0]).toMatchObject(
    {
      seq: 9,
      data: { content: 'Go on' },
    },
  );
  const page = (number) =>
    checked('get', '/sessions/{session_id}/messages', undefined, `?page=${number}&page_size=10`);
  const [latest, earliest] = [await page(1), await page(2)];
  expect([latest.total, latest.has_more, earliest.has_more]).toEqual([16, true, false]);
  expect([...earliest.messages, ...latest.messages].map((each) => each.content).filter(Boolean)).toEqual([
    ...['Count', 'One.', 'One.', 'Go on', 'Two.', 'Two.'],
  ]);
  expect(await checked('delete', '/sessions/{session_id}')).toEqual({ status: 'ok', session_id: id });
  expect((await api('GET', `/sessions/${id}`)).status).toBe(404);
  expect((await run(['sessions'])).stdout).not.toContain(id);
});

test('a task that needs approval returns at once, and is answered from the inbox, once', async () => {
  const { api, cwd } = await served([...TOUCH, callOf('bash', { command: 'touch edited' }), 'Made it.']);
  const waiting = await api('POST', '/run', { task: 'Make it' });
  expect(waiting).toMatchObject({ status: 202, body: { result: expect.stringContaining('Waiting') } });
  const { session_id } = waiting.body;
  expect((await api('GET', '/approvals')).body).toMatchObject([
    {
      session_id,
      session_preview: 'Make it',
      approval_id: 'a1',
      preview: { detail: { text: 'touch made' } },
    },
  ]);
  const [brief] = (await api('GET', '/approvals?brief=true')).body;
  expect([brief.approval_id, Object.keys(brief.preview)]).toEqual(['a1', ['title', 'risk']]);
  const answer = (id, body) => api('POST', `/sessions/${session_id}/approvals/${id}`, body);
  expect((await answer('a1', { decision: 'edit' })).status).toBe(400);
  expect((await answer('a1', { decision: 'edit', arguments: { command: 'touch edited' } })).status).toBe(202);
  expect((await answer('a1', { decision: 'allow' })).status).toBe(409);
  expect((await answer('a2', { decision: 'allow', remember: true })).body.result).toBe('Made it.');
  expect(['made', 'edited'].map((name) => existsSync(join(cwd, name)))).toEqual([false, true]);
  expect((await api('GET', '/approvals')).body).toEqual([]);
});

test('cancelling withdraws a request, and deleting stops a turn', async () => {
  const { api, connect } = await served([...TOUCH, { text: 'Half', hang: true }]);
  const { session_id } = (await api('POST', '/run', { task: 'Make it' })).body;
  expect((await api('POST', `/sessions/${session_id}/cancel`)).body).toMatchObject({
    status: 'cancelled',
    approvals: [],
  });
  const client = await connect();
  client.send('message', { session_id, content: 'Go' });
  await client.next('LlmToken');
  expect((await api('GET', '/sessions')).body[0].state).toBe('running');
  expect((await api('DELETE', `/sessions/${session_id}`)).status).toBe(200);
  expect((await client.next('session_ended')).reason).toBe('deleted');
  expect((await api('GET', '/sessions')).body).toEqual([]);
});

test('only /health is open, and bad requests say what is wrong', async () => {
  const { api, url, token } = await served([], { env: { ARMATURE_TOKEN: '' } });
  expect(token).not.toBe(TOKEN);
  expect(await (await fetch(`${url}/health`)).json()).toMatchObject({ status: 'ok' });
  for (const path of ['/openapi.json', '/api/agent/sessions', '/get-auth-api-base', '/mcp', '/nothing']) {
    expect((await fetch(url + path)).status, path).toBe(401);
  }
  expect(await api('POST', '/run', {})).toMatchObject({ status: 422, body: { detail: /task/ } });
  expect((await api('POST', '/run', { task: ' ' })).status).toBe(400);
  expect((await api('GET', '/sessions?limit=-1')).status).toBe(422);
  expect((await api('GET', '/schema')).status).toBe(400);
  expect((await api('GET', '/sessions')).body).toEqual([]);
});

test('MCP is served at /mcp, with or without the last slash', async () => {
  const { url } = await served([], { cwd: fixtureProject().root });
  for (const path of ['/mcp', '/mcp/']) {
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StreamableHTTPClientTransport(new URL(url + path), { requestInit: { headers: bearer(TOKEN) } }),
    );
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('solid_apply');
    await client.close();
  }
});

test("solidctl's flags are understood, and a wide bind with no token or keys is refused", async () => {
  const { run } = await armatureIn(tempFolder(), []);
  expect(await run(['serve', '--port', '0', '--host', '0.0.0.0', '--log-level', 'INFO'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('ARMATURE_TOKEN'),
  });
});

test("another project's sessions in the same store are not shown", async () => {
  const here = await served(['One.']);
  const { session_id } = (await here.api('POST', '/run', { task: 'Count' })).body;
  const there = await served([], { env: { ARMATURE_HOME: here.home } });
  expect((await there.api('GET', '/sessions')).body).toEqual([]);
  expect((await there.api('GET', `/sessions/${session_id}`)).status).toBe(404);
});

test('of two changes previewed on the same files, the second never overwrites the first', async () => {
  const project = fixtureProject();
  await apply(project, CRM_BLUEPRINT);
  const adding = (name) =>
    callOf('solid_apply', { module: 'crm', models: [{ name: 'lead', fields: [{ name, type: 'int' }] }] });
  const { api } = await served(
    ({ messages, tools }) => {
      const name = /Add (\w+)/.exec(messages[0].text)[1];
      if (JSON.stringify(tools).includes('"plan"')) return planFor('solidx_agent', `Add ${name}`);
      return messages.length === 1 || messages.at(-1).text.includes('changed') ? adding(name) : 'Added.';
    },
    { cwd: project.root },
  );
  await Promise.all(['rank', 'score'].map((name) => api('POST', '/run', { task: `Add ${name}` })));
  const allowAll = async () => {
    const answers = (await api('GET', '/approvals')).body.map(({ session_id, approval_id }) =>
      api('POST', `/sessions/${session_id}/approvals/${approval_id}`, { decision: 'allow' }),
    );
    return (await Promise.all(answers)).map(({ body }) => body.status).sort();
  };
  expect(await allowAll()).toEqual(['done', 'waiting']);
  expect(await allowAll()).toEqual(['done']);
  const [lead] = readMetadata(project, 'crm').moduleMetadata.models;
  expect(lead.fields.map(({ name }) => name)).toEqual(expect.arrayContaining(['rank', 'score']));
  expect((await api('GET', '/schema?subject=lead')).body).toMatchObject({
    entities: [{ name: 'lead' }],
    mermaid: expect.stringContaining('score'),
  });
});
