import { InputError } from '../../runtime/errors.js';
import type { Mode } from '../../runtime/policy.js';
import type { Command } from './command.js';

const MODES: Record<Mode, string> = {
  confirm: 'asks before anything is changed or run',
  human: 'asks before every call',
  yolo: 'asks only before data could be lost',
};
const choices = Object.entries(MODES).map(([text, note]) => ({ text, note }));

export const mode: Command = {
  name: 'mode',
  argument: '[MODE]',
  choices,
  summary: 'Show or set when approval is asked for',
  run({ app, conversation, print }, argument) {
    const wanted = argument.toLowerCase();
    if (wanted === '') {
      const line = ({ text, note }: (typeof choices)[number]): string =>
        `- \`/mode ${text}\` ${note}${text === app.governing(conversation.session).mode ? ' **(now)**' : ''}`;
      print(choices.map(line).join('\n'));
      return;
    }
    if (!Object.hasOwn(MODES, wanted))
      throw new InputError(`There is no mode "${argument}". Use confirm, human or yolo.`);
    app.mode = wanted as Mode;
    conversation.notice(`Mode ${app.mode}, until you leave: it ${MODES[app.mode]}.`);
  },
};
