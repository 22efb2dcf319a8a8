// Writes the pictures in docs/images: the built program in a pty, with a scripted model that builds a CRM.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadSources, root } from '../bench/support/sources.js';
import { screenSvg } from './screen-svg.js';

const { CRM_REQUEST, crmScript, startChat, startModelServer, writeProject } = await loadSources(
  ['crm', 'terminal', 'model-server/index', 'project'].map((name) => `test/support/${name}`),
);

const fields = [
  { name: 'name', type: 'shortText', required: true },
  { name: 'email', type: 'email' },
  { name: 'phone', type: 'shortText' },
];
const BLUEPRINT = { module: 'crm', models: ['lead', 'contact'].map((name) => ({ name, fields })) };
const ANSWER = `The **CRM** module is written, with list and form views and a menu for each model.

| Model | Fields |
|---|---|
| Lead | name (required), email, phone |
| Contact | name (required), email, phone |

Run \`/up\` to build and start it.`;

const home = realpathSync(mkdtempSync(join(tmpdir(), 'armature-capture-')));
const cwd = join(home, 'acme');
writeProject(cwd, { builder: true });

const model = await startModelServer('anthropic', crmScript(BLUEPRINT).with(-1, ANSWER));
const env = {
  HOME: home,
  ARMATURE_MEMORY__ENABLED: 'false',
  ANTHROPIC_BASE_URL: model.url,
  ANTHROPIC_API_KEY: model.settings.models.default.api_key,
};
const chat = startChat({
  cwd,
  env,
  cols: 100,
  rows: 32,
  command: [process.execPath, join(root, 'dist/cli.js')],
});

async function capture(name, title) {
  // Lets the last frame reach the screen.
  await sleep(500);
  writeFileSync(join(root, 'docs/images', `${name}.svg`), screenSvg(chat.emulator, title));
}

try {
  await chat.ready();
  await chat.send(CRM_REQUEST);
  await chat.answer();
  await capture('approval', 'Armature asks for approval of a diff');
  await chat.answer('y');
  await chat.waitFor((screen) => screen.includes('to build and start it') && !screen.includes('interrupt'));
  await capture('chat', 'Armature has built a CRM module');
  await chat.send('/settings');
  await chat.waitFor('ctrl+s save');
  await capture('settings', 'The settings editor');
} finally {
  await chat.close();
  await model.close();
  rmSync(home, { recursive: true, force: true });
}
