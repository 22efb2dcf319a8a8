import { existsSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../support/browser.js';
import { callOf, planFor } from '../support/cli.js';
import { apply, fixtureProject, readMetadata } from '../support/project.js';
import { served, TOKEN } from '../support/server.js';
import { wordsIn } from '../support/svg.js';

const PATIENCE = { timeout: 20_000 };
let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

/** A tab that fails the test if it asks anything of another origin, breaks the page's policy, or throws. */
async function tabAt(url) {
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE.timeout);
  const faults = [];
  page.on('request', (request) => {
    const address = request.url();
    if (!address.startsWith(`${url}/`) || address.includes(TOKEN)) faults.push(address);
  });
  page.on('pageerror', ({ message }) => faults.push(message));
  page.on('console', (line) => /Content Security Policy/i.test(line.text()) && faults.push(line.text()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  const button = (name) => page.getByRole('button', { name, exact: true });
  return {
    page,
    button,
    enter: () => page.goto(`${url}/#token=${TOKEN}`),
    open: (name) =>
      page
        .getByRole('link', { name: new RegExp(`^${name}`) })
        .first()
        .click(),
    sees: (text, within = 'main') => page.locator(within).getByText(text).first().waitFor(),
    async say(text) {
      await page.getByLabel('Message').fill(text);
      await button('Send').click({ trial: true });
      await page.getByLabel('Message').press('Enter');
    },
    async isAccessible() {
      await page.evaluate(axe.source);
      for (const colorScheme of ['dark', 'light']) {
        await page.emulateMedia({ colorScheme });
        const { violations } = await page.evaluate('axe.run()');
        expect(
          violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
        ).toEqual([]);
      }
    },
    async drawnWords(alt) {
      const address = await page.getByAltText(alt).evaluate((image) => image.decode().then(() => image.src));
      return wordsIn(decodeURIComponent(address.replace(/^[^,]*,/, ''))).join('\n');
    },
  };
}

test('signing in, a chat in which all text stays text, its timeline, and history', async () => {
  const reply = (url) => `# Done &amp; dusted
**Bold** <img src=x onerror="document.title='ran'"> [bad](javascript:alert(1)) [good](${url}/health) ![pixel](${url}/pixel)

| Model | Count |
|---|--:|
| lead | 3 |

- [x] ticked

\`\`\`ts
const a = '<b>';
\`\`\``;
  const script = [];
  const { url, api } = await served(script);
  script.push(
    { text: reply(url), usage: { input: 1234, output: 56 } },
    { text: 'Half a thought', hang: 'during' },
  );
  const { page, button, enter, open, sees, say, isAccessible } = await tabAt(url);

  await page.goto(`${url}/#/sessions`);
  await page.getByLabel('Token or API key').fill('wrong');
  await button('Sign in').click();
  await sees('wrong, expired or revoked');
  await isAccessible();
  await page.getByLabel('Token or API key').fill(` ${TOKEN} `);
  await page.keyboard.press('Enter');
  await sees('No sessions yet');
  await button('Sign out').click();
  expect(await page.evaluate('sessionStorage.length + localStorage.length')).toBe(0);
  await enter();
  await sees('What shall we build?');
  expect(page.url()).toBe(`${url}/#/`);

  await say('First <b>question</b>');
  await sees(/^Finished/);
  const answer = page.locator('.markdown');
  expect(await answer.innerText()).toMatch(
    /^Done & dusted\s+Bold <img src=x [^>]*> bad good Image: pixel.*☑ ticked.*'<b>'/s,
  );
  expect(await answer.locator('img').count()).toBe(0);
  expect(await answer.getByRole('link').allInnerTexts()).toEqual(['good', 'Image: pixel']);
  await isAccessible();

  await say('Second');
  await sees('Half a thought');
  await button('Stop').click();
  await button('Stop').waitFor({ state: 'detached' });
  await page.getByLabel('Message').fill('A draft');
  await open('Timeline');
  expect(
    await page
      .getByRole('row', { name: /^Whole turn/ })
      .first()
      .innerText(),
  ).toMatch(/1,234\s+56\s+\$0\.00\d+/);
  await sees('interrupted');
  await isAccessible();
  await page.goBack();
  expect(await page.getByLabel('Message').inputValue()).toBe('A draft');
  await page.reload();
  await sees('Half a thought');

  await open('Sessions');
  await page.getByRole('cell', { name: 'First <b>question</b>', exact: true }).waitFor();
  await isAccessible();
  page.once('dialog', (dialog) => dialog.accept());
  await page.getByRole('button', { name: /^Delete/ }).click();
  await sees('No sessions yet');
  await page.goBack();
  await sees('There is no such session');
  expect((await api('GET', '/sessions')).body).toEqual([]);
});

test('the inbox shows requests whole, no stray key answers one, and the schema follows', async () => {
  const project = fixtureProject({ builder: true });
  const name = { name: 'name', type: 'shortText' };
  const tags = { name: 'tags', type: 'relation', to: 'tag', many: true };
  const crm = (...models) => ({ module: 'crm', models });
  await apply(
    project,
    crm({ name: 'tag', fields: [name] }, { name: 'lead', fields: [name, { ...name, name: 'fax' }, tags] }),
  );
  const { url, api, model } = await served(
    [
      ...[planFor('solidx_agent'), callOf('bash', { command: 'touch made # \u202egnp\u001b[2K' })],
      ...[
        planFor('solidx_agent'),
        callOf('solid_apply', crm({ name: 'lead', fields: [{ name: 'fax', remove: true }] })),
      ],
      ...['Left alone.', 'Removed.'],
    ],
    { cwd: project.root },
  );
  await api('POST', '/run', { task: 'Touch' });
  await api('POST', '/run', { task: 'Drop the fax' });
  const { page, button, enter, open, sees, isAccessible, drawnWords } = await tabAt(url);
  await enter();
  await open('Inbox');
  await sees('touch made # \\u202egnp\\x1b[2K', 'pre');
  await sees('Can lose data', 'article.grave');
  expect(await page.title()).toMatch(/^\(2\) Inbox/);
  await button('Approve').first().click({ trial: true });
  for (const key of ['Enter', 'y', 'Space']) await page.keyboard.press(key);
  expect(await button('Approve').last().isDisabled()).toBe(true);
  await isAccessible();
  expect((await api('GET', '/approvals')).body).toHaveLength(2);

  await page.getByLabel('Reason for rejecting').first().fill('Not today');
  await page.evaluate(() => {
    new MutationObserver(() => {
      if (document.querySelectorAll('.approval').length === 1)
        window.disarmedOnMoving ??= document.querySelector('.answers button').disabled;
    }).observe(document.body, { childList: true, subtree: true });
  });
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await sees('Rejected: ');
  await expect.poll(() => page.evaluate(() => window.disarmedOnMoving), PATIENCE).toBe(true);
  await expect.poll(() => model.requests[4]?.messages.at(-1).text, PATIENCE).toContain('Not today');
  expect(existsSync(join(project.root, 'made'))).toBe(false);

  await page.setViewportSize({ width: 360, height: 640 });
  await sees(/fax/, '.lines .removed');
  expect(
    await page.evaluate("Math.max(...['html', '.pane'].map((it) => document.querySelector(it).scrollWidth))"),
  ).toBe(360);
  await page.getByLabel('I accept that this can lose data').check();
  await button('Approve').click();
  await sees('Nothing is waiting');
  await open('Follow the session');
  await sees('Removed.', '.markdown');
  expect(JSON.stringify(readMetadata(project, 'crm').moduleMetadata)).not.toContain('"fax"');

  await open('Schema');
  expect((await drawnWords('A diagram of 2 models, 1 relation')).split('\n')).toEqual(
    expect.arrayContaining(['lead', 'tag', 'tags']),
  );
  expect(await page.getByRole('table', { name: 'Fields of lead' }).innerText()).toMatch(/tags\s+many tag/);
  await isAccessible();
  await page.getByLabel('Module or model').fill('leed');
  await button('Show').click();
  await sees('There is no module or model "leed"');
});

test('the plan is drawn as it runs, and a turn outlives its server', async () => {
  const task = '"] --> x <b>*&lt;*</b>';
  const steps = [
    { id: 'a', agent: 'chart_generator_agent', task },
    { id: 'b', agent: 'generic_executor_agent', task: 'Sum up', needs: ['a'] },
  ];
  const chart = { type: 'bar', title: 'Leads', labels: ['May', 'June'], series: [{ values: [3, -5] }] };
  const { url, stop, run } = await served([
    ...[callOf('plan', { steps }), callOf('render_chart', chart), 'Charted.'],
    ...[{ text: 'Lost words', hang: 'during' }, 'Summed up.'],
  ]);
  const { page, button, enter, open, sees, say, isAccessible, drawnWords } = await tabAt(url);
  await enter();
  await say('Chart it');
  await sees('Lost words');
  expect(await page.getByRole('img', { name: 'Leads' }).textContent()).toContain('MayJune');
  await isAccessible();
  await open('Plan');
  expect(await drawnWords('The plan')).toBe(`✓ ${task}chart_generator_agent\n● Sum upgeneric_executor_agent`);
  await isAccessible();

  await stop('SIGKILL');
  await sees('Reconnecting');
  const next = run(['serve', '--port', new URL(url).port]);
  onTestFinished(async () => void (next.kill('SIGKILL') && (await next)));
  await open('Chat');
  await button('Continue').click();
  await sees(/^Finished/);
  expect(await page.locator('.user, .markdown').allTextContents()).toEqual([
    'You: Chart it',
    'Charted.',
    'Summed up.',
  ]);
  await open('Plan');
  expect(await drawnWords('The plan')).toContain('✓ Sum up');
});

test('a long session shows its end first, and one that was closed for idling goes on', async () => {
  const { url, api } = await served(({ messages }) => `Echo ${messages.at(-1).text.match(/\d+$/)}`, {
    env: { ARMATURE_SERVER__SESSION_TIMEOUT: '1' },
  });
  let session_id;
  for (let turn = 1; turn <= 65; turn++)
    ({ session_id } = (await api('POST', '/run', { task: `Turn ${turn}`, session_id })).body);
  const { page, button, enter, open, sees, say } = await tabAt(url);
  const closed = page.waitForEvent('websocket').then((socket) => socket.waitForEvent('close'));
  await enter();
  await open('Turn 1');
  await sees('Echo 65');
  expect(await page.locator('.user').count()).toBe(35);
  await closed;
  await say('Turn 66');
  await sees('Echo 66', '.markdown');
  await expect
    .poll(
      () => page.locator('.pane').evaluate((pane) => pane.scrollHeight - pane.scrollTop - pane.clientHeight),
      PATIENCE,
    )
    .toBeLessThan(2);
  await button('Show earlier').click();
  expect(await page.locator('.user').count()).toBe(66);
  expect((await page.getByText('Echo 31').boundingBox()).y).toBeLessThan(page.viewportSize().height);
});

test('a long list and a large diff come a page at a time, and all of each can be reached', async () => {
  const project = fixtureProject({ builder: true });
  const fields = [{ name: 'name', type: 'shortText' }];
  const models = Array.from({ length: 20 }, (_, at) => ({ name: `thing${at}`, fields }));
  const script = [planFor('solidx_agent'), callOf('solid_apply', { module: 'crm', models })];
  const { url, api } = await served([...script, ...Array(55).fill('Done.')], { cwd: project.root });
  for (let at = 0; at <= 55; at++) await api('POST', '/run', { task: `Task ${at}.` });
  const { page, button, enter, open, sees, isAccessible } = await tabAt(url);
  const countOf = (selector) => expect.poll(() => page.locator(selector).count(), PATIENCE);
  await enter();

  await open('Sessions');
  await countOf('tbody tr').toBe(50);
  await button('Show more').click();
  await countOf('tbody tr').toBe(56);
  await page.getByLabel('Search sessions').fill('task 0');
  await countOf('tbody tr').toBe(1);

  await open('Inbox');
  await sees('122 files', '.total');
  await countOf('.diff details').toBe(100);
  await button('Show more (22 files left)').click();
  await page.locator('summary', { hasText: 'crm-metadata.json' }).click();
  await page.getByRole('button', { name: /lines left/ }).waitFor();
  await countOf('.diff details').toBe(122);
  await page.locator('summary', { hasText: 'crm-metadata.json' }).click();
  await isAccessible();
});
