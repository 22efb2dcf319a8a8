// What the runtime adds between a model's replies, which come at once here.
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { execaNode } from 'execa';
import { times } from 'lodash-es';
import { onTestFinished } from '../support/cleanup.js';
import { longSession } from '../support/fixtures.js';
import { AGENT_INTERFACES, alike, INTERFACES } from '../support/interfaces/index.js';
import { root } from '../support/sources.js';
import { callOf, greet, oneTurn, resultsIn, stepOf } from '../support/tools/scenario.js';

const asked = ({ model }) => model.requests.filter(({ messages }) => !isGreeting(messages)).length;
const isGreeting = (messages) => messages.at(-1).text.endsWith('Good morning');
const withAgent = (place, agent) => Object.assign(place.settings, { agent: { step_limit: 200, ...agent } });

/** A step also stores its events and goes through the SDK. A command also pays for Armature's start. */
const bareRequests = (countOf) => ({
  name: 'bare requests',
  targets: { ...alike([...AGENT_INTERFACES, 'library'], 1 / 4), headless: 1 / 10 },
  start: (place) => () =>
    execaNode(join(root, 'bench/support/runtime/bare-requests.js'), [
      JSON.stringify(place.settings.models.default),
      String(countOf(place)),
    ]),
  check: (_, place) => assert.equal(asked(place), countOf(place)),
});

/** Each step needs the one before it. */
const planOf = (size) =>
  callOf('plan', {
    steps: times(size, (at) => ({
      id: `s${at}`,
      agent: 'generic_executor_agent',
      task: `Write part ${at}`,
      needs: at > 0 ? [`s${at - 1}`] : [],
    })),
  });

/** Answers the greeting, then with `first`, and then once for each step. */
function stepsScript({ size }, first = []) {
  const replies = [...first, ...times(size - 1, (at) => `Part ${at}.`), 'Finale'];
  return ({ messages }) => (isGreeting(messages) ? 'Hello.' : replies.shift());
}

const plan = {
  name: 'A plan',
  sizes: [3, 30],
  unit: 'steps',
  prepare: (place) => withAgent(place),
  model: (place) => stepsScript(place, [planOf(place.size)]),
  warmUp: greet,
  through: alike(AGENT_INTERFACES, (driver) => driver.send('Do it', { until: 'Finale' })),
  check({ text }, place) {
    assert.match(text, /Finale/);
    assert.equal(asked(place), place.size + 1);
  },
  beside: [bareRequests(({ size }) => size + 1)],
};

const chainOf = ({ size }) => times(size, () => 'writer').join(' >> ');

const workflow = {
  name: 'A workflow',
  sizes: [3, 30],
  unit: 'steps',
  prepare: (place) => withAgent(place),
  model: (place) => stepsScript(place),
  warmUp: greet,
  through: {
    chat: (chat, place) => chat.send(`/run ${chainOf(place)} A story`, { until: 'Finale' }),
    headless: ({ command }, place) => command(['run', chainOf(place), 'A story']),
    library: ({ evaluate }, { size }) =>
      evaluate(({ agent, chain, Runner, model, store }, length) => {
        const writer = agent({ name: 'writer', model, instructions: 'Write.' });
        return new Runner(chain(...Array(length).fill(writer)), { store }).run('A story');
      }, size),
  },
  check({ text }, place) {
    assert.match(text, /Finale/);
    assert.equal(asked(place), place.size);
  },
  beside: [bareRequests(({ size }) => size)],
};

const isSummary = ({ messages }) => messages.at(-1).text.includes('Write the notes now');

const compaction = {
  name: 'Compacting a conversation',
  sizes: [500, 5000],
  unit: 'messages',
  async prepare(place) {
    place.settings.models.default.context_length = 16_000;
    await longSession(place, place.size, { ask: (turn) => `Question ${turn}: ${'and why so? '.repeat(20)}` });
  },
  model: () => (request) => (isSummary(request) ? 'Wanted: answers.' : 'Finale'),
  through: alike([...AGENT_INTERFACES, 'library'], (driver) => driver.send('And now?', { until: 'Finale' })),
  check(_, { model }) {
    assert.ok(model.requests.some(isSummary));
    assert.match(JSON.stringify(model.requests.at(-1).messages), /Wanted: answers\..*And now\?/s);
  },
  // The summariser reads no more of a longer history, so only measuring it may grow.
  growth: 3,
};

const approvals = {
  name: 'Approving commands, one by one',
  sizes: [1, 10],
  unit: 'approvals',
  model: ({ size }) =>
    stepOf(
      'solidx_agent',
      times(size, (at) => callOf('bash', { command: `echo ran ${at}` })),
    ),
  async warmUp(driver) {
    assert.ok((await driver.send('Do it')).waiting);
  },
  through: alike(AGENT_INTERFACES, async (driver, { size }) => {
    for (let left = size; left > 0; left--) assert.equal((await driver.approve()).waiting, left > 1);
  }),
  check: (_, place) => assert.match(resultsIn(place).at(-1), new RegExp(`ran ${place.size - 1}`)),
};

const JUDGED = 20;

const policy = {
  name: `Judging ${JUDGED} lines of shell`,
  sizes: [20, 200],
  unit: 'rules',
  prepare(place) {
    const decisions = ['allow', 'interrupt', 'reject'];
    const rules = times(place.size - 1, (at) => ({ command: `git task${at}`, decision: decisions[at % 3] }));
    // Refused by the last rule, so that no shell's start hides the cost.
    rules.push({ command: 'git push', decision: 'reject' });
    place.settings.policy = { rules: rules.map((rule) => ({ tool: 'bash', ...rule })) };
  },
  model() {
    const line = (at) => `git add part${at} && git status | head -5 && timeout 60 git push origin main`;
    const calls = times(JUDGED, (at) => ({ name: 'bash', args: { command: line(at) } }));
    return stepOf('solidx_agent', [{ calls }]);
  },
  warmUp: greet,
  through: oneTurn,
  check: (_, place) =>
    assert.equal(resultsIn(place).filter((text) => text.includes('reject bash git push')).length, JUDGED),
  // Rules must stay a small part of a call.
  growth: 1.5,
};

const secretOf = (at) => hash('sha256', `${at}`, 'base64url');

const masking = {
  name: 'Masking secrets in 10 MB of output',
  sizes: [5, 50],
  unit: 'secrets',
  prepare(place) {
    withAgent(place, { mode: 'yolo' });
    for (const at of times(place.size)) place.env[`SERVICE_${at}_TOKEN`] = secretOf(at);
    const log = 'INFO 2026-03-25T10:00:00Z GET /api/lead?limit=20 served in 12 ms\n'.repeat(155_000);
    writeFileSync(join(place.folder, 'app.log'), `${log}Signed in with ${secretOf(place.size - 1)}.`);
  },
  model: () => stepOf('solidx_agent', [callOf('bash', { command: 'cat app.log' })]),
  warmUp: greet,
  through: oneTurn,
  check: (_, place) => assert.match(resultsIn(place)[0], /Signed in with \[redacted\]\./),
  // One pass finds them all.
  growth: 1.5,
};

const doIt = (driver) => driver.send('Do it', { until: 'Finale' });

/** Tracing may add a quarter. A command also loads its SDK, and sends the last spans before it exits. */
const untraced = (via, target) => ({
  name: `untraced ${via}`,
  targets: { [via]: target },
  async start(place) {
    const driver = await INTERFACES[via].start(place);
    await greet(driver, { via });
    return () => doIt(driver);
  },
  check: plan.check,
});

const tracing = {
  ...plan,
  name: 'A traced plan',
  async prepare(place) {
    withAgent(place);
    if (place.via.startsWith('untraced')) return;
    const collector = createServer(async (request, response) => {
      if ((await textOf(request)).includes('execute_tool plan')) collector.emit('traced');
      response.end();
    });
    await once(collector.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => collector.close().closeAllConnections());
    place.traced = once(collector, 'traced', { signal: AbortSignal.timeout(60_000) });
    place.settings.telemetry = { endpoint: `http://127.0.0.1:${collector.address().port}` };
  },
  through: alike(['headless', 'websocket'], doIt),
  async check(result, place) {
    plan.check(result, place);
    await place.traced;
  },
  beside: [untraced('headless', 2 / 3), untraced('websocket', 0.8)],
};

export default [plan, workflow, compaction, approvals, policy, masking, tracing];
