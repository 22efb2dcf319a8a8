import { join } from 'node:path';
import { execaNode } from 'execa';
import { AGENT_INTERFACES, alike } from '../interfaces/index.js';

const GREETING = 'Good morning';

export const callOf = (name, args) => ({ calls: [{ name, args }] });

/** A script in which the planner gives one step to this specialist, which then makes these replies and ends. */
export function stepOf(agent, replies) {
  const plan = callOf('plan', { steps: [{ id: '1', agent, task: 'Do it' }] });
  const all = [plan, ...replies, 'Done.'];
  let asked = 0;
  return (request) => {
    if (request.messages.at(-1).text.endsWith(GREETING)) return 'Hello.';
    const reply = all[asked++ % all.length];
    return typeof reply === 'function' ? reply(request.messages.at(-1).text) : reply;
  };
}

export const oneTurn = alike(AGENT_INTERFACES, (driver) => driver.send('Do it'));

/** A first turn loads the provider's SDK, which is no part of a tool's cost. A headless command pays for it anyway. */
export const greet = (driver, { via }) => via !== 'headless' && driver.send(GREETING);

/** What the tools told the model. */
export function resultsIn({ model }) {
  return model.requests.at(-1).messages.flatMap(({ role, text }) => (role === 'tool' ? text : []));
}

/** A floor that is one job of bare.js, in a new process. `targets` are for a warm interface and for a headless command. */
export function bare(name, job, argsOf, [warm, headless], check) {
  return {
    name,
    targets: { ...alike(AGENT_INTERFACES, warm), headless },
    start: (place) => async () =>
      (await execaNode(join(import.meta.dirname, 'bare.js'), [job, ...argsOf(place)], { cwd: place.folder }))
        .stdout,
    check,
  };
}
