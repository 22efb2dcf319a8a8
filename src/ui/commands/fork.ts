import { InputError } from '../../runtime/errors.js';
import type { Command } from './command.js';

export const fork: Command = {
  name: 'fork',
  argument: '[TURN]',
  summary: 'Go on in a copy of this session, or of its first turns',
  async run({ app, conversation, switchTo }, argument) {
    if (!conversation.isStored) return conversation.notice('There is nothing to fork yet.');
    if (conversation.isWorking)
      throw new InputError('Wait for the work under way, or interrupt it, and then fork.');
    const { forkSession } = await import('../../runtime/copy.js');
    const turns = argument ? Number(argument) : undefined;
    await switchTo({ id: await forkSession(app.store, conversation.session.id, { turns }) });
  },
};
