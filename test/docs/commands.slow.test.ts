import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { metadataPath } from '../../src/solidx/project.js';
import { corePostgres } from '../support/postgres.js';
import { fixtureProject, readMetadata, writeFiles } from '../support/project.js';
import { TOKEN } from '../support/server.js';
import { tempFolder } from '../support/temp.js';
import { blocksOf, PAGES } from './pages.js';
import { shellIn } from './shell.js';

const ANSWER = 'The scripted answer.';
const answering = () => ANSWER;
const firstOf = (page) => blocksOf(`docs/${page}.md`, 'sh')[0];
const COMMIT = 'git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m';
const HISTORY = `git init -q && ${COMMIT} First && git tag v1 && ${COMMIT} "Add leads"`;

const RUN_HERE = 'blueprint check cli custom-code mcp-server python server sessions settings workflows';
const RUN_LIVE = 'import running';
// These build, pack or download; test/install, test/eval and test/providers do the same with their own arguments.
const NOT_RUN = 'evaluation install local-models';

test('each page with commands is accounted for', () => {
  const accounted = [RUN_HERE, RUN_LIVE, NOT_RUN].join(' ').split(' ');
  expect(PAGES.filter((page) => page.startsWith('docs/') && blocksOf(page, 'sh').length > 0)).toEqual(
    accounted.map((name) => `docs/${name}.md`).sort(),
  );
});

test('a blueprint applies, and is checked', async () => {
  const project = fixtureProject({ builder: true });
  const home = tempFolder();
  writeFiles(project.root, { 'crm.yaml': blocksOf('docs/blueprint.md', 'yaml')[0] });
  const { shell } = await shellIn(project.root, undefined, { HOME: home, ARMATURE_AGENT__MODE: 'yolo' });
  await shell(firstOf('blueprint'));
  expect(readMetadata(project, 'crm').moduleMetadata.models).toHaveLength(2);

  writeFiles(home, {
    'Downloads/any.json': readFileSync(join(project.root, metadataPath(project, 'crm')), 'utf8'),
  });
  expect((await shell(firstOf('check'))).stdout).toContain('in 1 module');
});

test.each([
  ['cli', 3],
  ['custom-code', 1],
  ['python', 1],
  ['workflows', 5],
])('the tasks in %s.md reach the model', async (page, requests) => {
  const { shell, model } = await shellIn(fixtureProject().root, answering);
  expect((await shell(`${HISTORY}\n${firstOf(page)}`)).stdout).toContain(ANSWER);
  expect(model.requests).toHaveLength(requests);
});

test('sessions move to another store', async () => {
  const { shell } = await shellIn(tempFolder(), answering);
  const move = firstOf('sessions').replace(/^#.*/m, 'export ARMATURE_STORE__TYPE=json');
  const { stdout } = await shell(
    `armature "A session to move" > /dev/null\n${move}\narmature sessions --json`,
  );
  expect(stdout.split('\n').at(-1)).toContain('A session to move');
});

test('variables change the settings', async () => {
  const { shell } = await shellIn(tempFolder());
  expect((await shell(`set -a\n${firstOf('settings')}\narmature policy`)).stdout).toMatch(/human.*reject/s);
});

/** Starts the block's first line on a free port, and returns what points the docs' addresses at it. */
async function start(shell, line) {
  const server = shell(`exec ${line.replace(/#.*/, '')} --port 0`);
  onTestFinished(async () => {
    server.kill();
    await server.catch(() => {});
  });
  const [said] = await Promise.race([once(server.stdout, 'data'), server]);
  const [, port] = /127\.0\.0\.1:(\d+)/.exec(String(said));
  return (text) => text.replace(/:(8765|9000)\b/, `:${port}`);
}

test('the server answers curl and the sample client', async () => {
  const { shell } = await shellIn(tempFolder(), answering, { ARMATURE_TOKEN: TOKEN, TOKEN });
  const [serve, ...request] = firstOf('server').split('\n');
  const aimed = await start(shell, serve);
  expect((await shell(aimed(request.join('\n')))).stdout).toContain(ANSWER);

  const client = new Function(
    'WebSocket',
    'token',
    `${aimed(blocksOf('docs/protocol.md', 'js')[0])}; return socket`,
  );
  const socket = client(WebSocket, TOKEN);
  onTestFinished(() => socket.terminate());
  let received = '';
  socket.on('message', (data) => {
    received += data;
  });
  await expect.poll(() => received, { timeout: 30_000 }).toContain(ANSWER);
});

test("Armature takes solidx-agent's place", async () => {
  const home = tempFolder();
  writeFiles(home, { '.solidx/venv/bin/solidx-agent': '' });
  const { shell } = await shellIn(tempFolder(), undefined, { HOME: home });
  expect((await shell(blocksOf('docs/server.md', 'sh')[1])).stdout).toContain('Usage: armature');
});

test('the MCP server answers curl, and the audit query finds the request', async () => {
  const postgres = await corePostgres();
  onTestFinished(() => postgres.close());
  const { key, username } = await postgres.addKey();
  const { shell } = await shellIn(postgres.project.root);
  const [serve, ...request] = firstOf('mcp-server').split('\n');
  const aimed = await start(shell, serve);
  expect((await shell(aimed(request.join('\n')).replace('sldx_...', key))).stdout).toContain('solid_apply');
  await expect
    .poll(() => postgres.query(blocksOf('docs/mcp-server.md', 'sql')[0]), { timeout: 30_000 })
    .toMatchObject([{ username, method: 'tools/list' }]);
});
