// The time for which Studio keeps Chromium's main thread busy, on a large input against one a tenth of its size.
import { cleanUp, onTestFinished } from './support/cleanup.js';
import { generatedProject } from './support/fixtures.js';
import { serve } from './support/interfaces/rest.js';
import { newPlace } from './support/place.js';
import { shopBlueprint } from './support/shop.js';
import { loadSources } from './support/sources.js';

const { launchChromium, storeLongSession, storeManySessions } = await loadSources([
  'test/support/browser',
  'test/support/long-session',
]);

const LARGE = { sessions: 10_000, turns: 2500, models: 400, lines: 5_000_000 };
const USUAL = { sessions: 1000, turns: 250, models: 40, lines: 500_000 };
/** Work that need not grow with the input is allowed twice, for noise. */
const [FLAT, LINEAR] = [1 / 2, 1 / 10];
const PART = '## Part\n\nSome **bold** words, and `code`.\n\n- one\n- two\n\n```ts\nconst a = 1;\n```\n\n';

export async function run({ scratch }) {
  const usual = await measure(USUAL, scratch).finally(cleanUp);
  const large = await measure(LARGE, scratch).finally(cleanUp);
  return large.map(({ name, ms, target }, at) => ({
    name: `studio: ${name}, against a tenth of the input`,
    ours: ms,
    peer: usual[at].ms,
    unit: 'ms',
    ratio: usual[at].ms / ms,
    target,
  }));
}

async function measure(size, scratch) {
  const place = await newPlace(
    { prepare, model: () => (request) => reply(request, size) },
    { scratch, size },
  );
  const { url, token, api } = await serve(place);
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${url}/#token=${token}`);
  const { go, shows, click, type, say, time, figures } = await driverOf(page);

  await shows('.recent', 'Question 1');
  await time('list 10,000 sessions', FLAT, () => go('#/sessions', '.history tbody', 'Question 1'));
  await time('search them', FLAT, async () => {
    await type('input', 'request 77');
    await shows('.history tr:last-child', 'Request 77');
  });
  await time('open 5,000 messages', LINEAR, () =>
    go(`#/sessions/${place.session}`, '.reply', `Answer ${size.turns},`),
  );
  await time('type 20 keys there', FLAT, () => type('textarea', 'Write a long report.'));
  await time('stream 15 kB of Markdown there', FLAT, async () => {
    await page.keyboard.press('Enter');
    await shows('.reply > .markdown > :last-child', 'The end.');
  });

  await go('#/', '.empty', 'What shall');
  // Untimed, or the figure would be mostly the driver's polling while the server makes the diff.
  const { session_id } = (await api('POST', '/run', { task: 'Build' })).body;
  await time('show the diff of 400 models', LINEAR, () =>
    go(`#/sessions/${session_id}`, '.approval .total', 'files'),
  );
  await time('type 20 keys beside it', FLAT, () => type('.answers input', 'That is far too much'));

  await go('#/', '.empty', 'What shall');
  await say('Print', '.approval .primary:enabled', 'Approve');
  await time('follow 39 MB of output', LINEAR, async () => {
    await click('.approval .primary');
    await shows('.tool .status', 'done');
    await click('.tool summary');
    await shows('.tool pre', `\n${size.lines}`);
  });
  return figures;
}

async function prepare(place) {
  const { home, folder, size } = place;
  await generatedProject(place, 0);
  await storeManySessions(home, folder, { count: size.sessions, owner: 'token' });
  place.session = await storeLongSession(home, folder, { turns: size.turns, owner: 'token' });
}

function reply({ tools, messages }, { models, lines }) {
  const call = (name, args) => ({ calls: [{ name, args }], chunkSize: 10_000 });
  const { role, text } = messages.at(-1);
  const task = text.includes('Print') ? 'Print' : 'Build';
  if (role === 'tool') return 'Done.';
  if (text.includes('long report')) return { text: `${PART.repeat(200)}The end.`, delayMs: 2 };
  if (tools.includes('plan')) return call('plan', { steps: [{ id: '1', agent: 'solidx_agent', task }] });
  return task === 'Print'
    ? call('bash', { command: `seq ${lines}` })
    : call('solid_apply', shopBlueprint(models));
}

/** Playwright's own locators would take more of the page's time than Studio does. */
async function driverOf(page) {
  page.setDefaultTimeout(300_000);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const busyMs = async () => {
    const { metrics } = await devtools.send('Performance.getMetrics');
    return metrics.find(({ name }) => name === 'TaskDuration').value * 1000;
  };
  const figures = [];
  const shows = (...wanted) =>
    page.waitForFunction(
      ([selector, text]) => [...document.querySelectorAll(selector)].at(-1)?.textContent.includes(text),
      wanted,
      { polling: 100 },
    );
  const click = (selector) => page.evaluate((one) => document.querySelector(one).click(), selector);
  async function type(selector, text) {
    await page.evaluate((one) => document.querySelector(one).focus(), selector);
    await page.keyboard.type(text);
  }
  return {
    figures,
    shows,
    click,
    type,
    go: (hash, ...wanted) => page.evaluate((to) => location.assign(to), hash).then(() => shows(...wanted)),
    say: (text, ...wanted) => type('textarea', `${text}\n`).then(() => shows(...wanted)),
    async time(name, target, work) {
      const before = await busyMs();
      await work();
      await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
      figures.push({ name, target, ms: (await busyMs()) - before });
    },
  };
}
