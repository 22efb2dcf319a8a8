import { distance } from 'fastest-levenshtein';
import { InputError } from '../../runtime/errors.js';
import type { ExitStatus } from '../exit.js';
import { runHeadless } from '../headless.js';
import { type CommonOptions, withApp } from '../options.js';
import { pipedInput } from '../piped-input.js';

export interface ReopenOptions {
  continue?: boolean;
  resume?: string;
}

/** A slip such as `armature chek` would otherwise go to a model, and in a script pass for a clean check. */
export function refuseMistypedCommand(task = '', commands: string[], options: ReopenOptions): void {
  if (options.continue || options.resume || !/^[a-z]{4,}$/.test(task)) return;
  const meant = commands.find((name) => distance(task, name) === 1);
  if (!meant) return;
  throw new InputError(`There is no command "${task}". Did you mean ${meant}? For a task, write a sentence.`);
}

export async function taskCommand(
  task: string | undefined,
  options: CommonOptions & ReopenOptions,
): Promise<ExitStatus> {
  const [message = '', attached] = [task?.trim() && task, await pipedInput()].filter(Boolean);
  if (message.trim() === '') {
    throw new InputError(
      'There is no task. Give one, as in armature "TASK", or run armature in a terminal for the chat.',
    );
  }
  return withApp({ ...options, guided: true }, async (app) => {
    const id = options.continue ? await app.latestSessionId() : options.resume;
    const session = id === undefined ? app.newSession() : await app.openSession(id);
    return runHeadless(session, options, () => session.send(message, attached));
  });
}
