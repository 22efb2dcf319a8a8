import type { Command } from './command.js';

export const compact: Command = {
  name: 'compact',
  argument: '[WHAT TO KEEP]',
  summary: 'Summarise the conversation, to free context',
  run: ({ conversation }, keep) => conversation.compact(keep),
};
