// The program behind library.js.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { runInThisContext } from 'node:vm';
import * as armature from 'armature';

const [{ file, model }] = await once(process, 'message');
const store = armature.sqliteStore(file);
/** Lasts from call to call, so a scenario may put its own `runner` here. The agent's name is that in stored fixtures. */
const context = {
  ...armature,
  model,
  store,
  runner: new armature.Runner(armature.agent({ name: 'planning_agent', model, instructions: 'Be brief.' }), {
    store,
  }),
  require: createRequire(import.meta.url),
};

process.on('message', async (message) => {
  if (message === 'stop') return context.runner.close().then(() => process.disconnect());
  try {
    process.send({ value: await runInThisContext(`(${message.source})`)(context, ...message.args) });
  } catch (error) {
    process.send({ error });
  }
});
process.send('ready');
