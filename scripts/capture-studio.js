// Writes Studio's pictures in docs/images: the built server in Chromium, with a scripted model that builds a CRM.
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { loadSources, root } from '../bench/support/sources.js';

const { launchChromium, startModelServer, trustInstalledCode, writeProject } = await loadSources([
  'src/config/trust',
  ...['browser', 'model-server/index', 'project'].map((name) => `test/support/${name}`),
]);

const name = { name: 'name', type: 'shortText', required: true };
const company = { name: 'company', type: 'relation', to: 'company' };
const MODELS = {
  company: [{ ...name, unique: true }],
  tag: [name],
  contact: [name, { name: 'email', type: 'email' }, { name: 'fax', type: 'shortText' }, company],
  lead: [
    name,
    { name: 'value', type: 'decimal' },
    company,
    { name: 'tags', type: 'relation', to: 'tag', many: true },
  ],
};
const STEPS = [
  { id: 'fields', agent: 'generic_executor_agent', task: 'Choose the fields that a sales team needs' },
  { id: 'chart', agent: 'chart_generator_agent', task: 'Chart the leads of the last six months' },
  { id: 'build', agent: 'solidx_agent', task: 'Build the CRM module', needs: ['fields', 'chart'] },
];
const CHART = {
  type: 'stacked_bar',
  title: 'Leads by month',
  labels: ['Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'],
  series: [
    { name: 'Won', values: [12, 15, 14, 21, 26, 31] },
    { name: 'Open', values: [8, 6, 11, 9, 14, 12] },
  ],
};
const ANSWER = `The **CRM** module is written, with views and a menu for each model.

| Model | Fields |
|---|---|
| Company | name (unique) |
| Contact | name, email, fax, company |
| Lead | name, value, company, tags |

Run \`armature up\` to build and start it.`;

const call = (name, args) => ({ calls: [{ name, args }] });
const apply = (models) =>
  call('solid_apply', {
    module: 'crm',
    models: Object.entries(models).map(([name, fields]) => ({ name, fields })),
  });

function reply({ tools, messages }) {
  const isRemoval = messages.some(({ text }) => text.includes('Remove the fax'));
  const hasActed = messages.at(-1).role === 'tool';
  if (tools.includes('plan')) {
    const removal = [{ id: 'remove', agent: 'solidx_agent', task: 'Remove the fax field' }];
    return call('plan', { steps: isRemoval ? removal : STEPS });
  }
  if (tools.includes('solid_apply')) {
    return hasActed
      ? { text: ANSWER }
      : apply(isRemoval ? { contact: [{ name: 'fax', remove: true }] } : MODELS);
  }
  if (tools.includes('render_chart'))
    return hasActed ? { text: 'Leads have doubled.' } : call('render_chart', CHART);
  return { text: 'Companies, contacts, and leads with a value and tags.' };
}

const home = realpathSync(mkdtempSync(join(tmpdir(), 'armature-capture-')));
const cwd = join(home, 'acme');
writeProject(cwd, { builder: true });
trustInstalledCode(cwd, { ARMATURE_HOME: home });
const model = await startModelServer('anthropic', (request) => ({ ...reply(request), delayMs: 60 }));
const browser = await launchChromium();
const server = execa(process.execPath, [join(root, 'dist/cli.js'), 'serve', '--port', '0', '--json'], {
  cwd,
  extendEnv: false,
  reject: false,
  stderr: 'inherit',
  env: {
    HOME: home,
    ARMATURE_HOME: home,
    ARMATURE_MEMORY__ENABLED: 'false',
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: model.settings.models.default.api_key,
  },
});

try {
  const { url, token } = JSON.parse((await once(createInterface(server.stdout), 'line'))[0]);
  const page = await browser.newPage({ viewport: { width: 1180, height: 720 } });
  const open = (name) =>
    page
      .getByRole('link', { name: new RegExp(`^${name}`) })
      .first()
      .click();
  const send = async (text) => {
    await page.getByLabel('Message').fill(text);
    await page.keyboard.press('Enter');
    await page.getByRole('article').waitFor();
  };
  const capture = async (name, shows, colorScheme = 'light') => {
    await page.emulateMedia({ colorScheme });
    await shows.waitFor();
    await page.mouse.move(0, 0);
    // Lets the menu catch up, and a request's buttons come alive.
    await page.waitForTimeout(800);
    await page.screenshot({ path: join(root, 'docs/images', `studio-${name}.png`) });
  };

  await page.goto(`${url}/#token=${token}`);
  await send('Build a CRM for our sales team, and chart our leads');
  await open('Plan');
  await capture('plan', page.getByAltText('The plan as a graph'), 'dark');
  await open('Chat');
  await page.getByRole('button', { name: 'Approve' }).click();
  await page.setViewportSize({ width: 1180, height: 900 });
  await capture('chat', page.getByRole('cell', { name: 'name (unique)' }));
  await page.setViewportSize({ width: 1180, height: 720 });
  await open('Timeline');
  await capture('timeline', page.getByRole('table'));
  await open('Schema');
  await capture('schema', page.getByAltText('A diagram of'));
  await open('New session');
  await page.getByText('What shall we build?').waitFor();
  await send('Remove the fax number from contacts');
  await open('Inbox');
  await capture('inbox', page.getByRole('article'));
} finally {
  await browser.close();
  server.kill();
  await Promise.all([server, model.close()]);
  rmSync(home, { recursive: true, force: true });
}
