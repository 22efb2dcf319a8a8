import { join } from 'node:path';
import { execaNode } from 'execa';
import { onTestFinished } from '../cleanup.js';
import { turnOf } from './turn.js';

export const title = 'Library';

/** A program of its own that has imported the package. `send` and `approve` go to its `context.runner`. */
export async function start(place) {
  const { home, folder, env, nodeOptions, settings } = place;
  const program = execaNode(join(import.meta.dirname, 'library-program.js'), {
    ...{
      cwd: folder,
      env,
      nodeOptions,
      extendEnv: false,
      reject: false,
      stdio: ['ignore', 'inherit', 'inherit'],
    },
    ipcInput: { file: join(home, 'sessions.db'), model: settings.models.default },
  });
  onTestFinished(async () => {
    if (program.connected) await program.sendMessage('stop');
    await program;
  });
  await program.getOneMessage();

  /** Calls `work(context, ...args)` there, so it can use none of the variables around it. See library-program.js. */
  async function evaluate(work, ...args) {
    const [{ value, error }] = await Promise.all([
      program.getOneMessage(),
      program.sendMessage({ source: String(work), args }),
    ]);
    if (error) throw error;
    return value;
  }
  async function turn(work, text) {
    const result = await evaluate(work, place.session, text);
    place.session = result.id;
    return turnOf(result.status, result.text);
  }
  return {
    evaluate,
    send: (message) => turn(({ runner }, id, text) => runner.run(text, { id }), message),
    approve: () => turn(({ runner }, id) => runner.approve(id)),
  };
}
