import { InputError } from '../../runtime/errors.js';
import type { StoredEvent } from '../../runtime/events.js';
import { visibleText } from '../../runtime/text.js';
import { hang } from '../text/rows.js';
import type { Command, CommandContext } from './command.js';

const DECISIONS_SHOWN = 10;
const USAGE = '/policy remove N, /policy why [CALL], or /policy explain COMMAND';

export const policy: Command = {
  name: 'policy',
  argument: '[remove N | why [CALL] | explain COMMAND]',
  choices: [
    { text: 'remove', note: 'Remove the rule with this number' },
    { text: 'why', note: 'Who or what decided the latest calls' },
    { text: 'explain', note: 'What would happen to a line of shell' },
  ],
  summary: 'List or remove rules, and explain a decision',
  async run(context, argument) {
    const { app, conversation } = context;
    const { session } = conversation;
    const [, verb = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(argument.trim()) ?? [];
    const rules = await import('../../app/rules.js');
    switch (verb.toLowerCase()) {
      case '':
      case 'list':
        return show(context, `${rules.describeRules(app, session)}\nMore: ${USAGE}`);
      case 'remove':
        return conversation.notice(await rules.removeRule(app, rest, session));
      case 'why':
        return show(context, await pastDecisions(context, rest.toLowerCase()));
      case 'explain':
        if (rest)
          return show(context, rules.describeExplanation(await rules.explainCommand(app, rest, session)));
    }
    throw new InputError(`Use ${USAGE}.`);
  },
};

async function pastDecisions({ app, conversation }: CommandContext, callId: string): Promise<string> {
  const { decisionsIn, describeDecision } = await import('../../app/audit.js');
  const events: StoredEvent[] = await app.store.read(conversation.session.id, 0);
  const all = decisionsIn(events);
  const chosen = callId ? all.filter((entry) => entry.callId === callId) : all.slice(-DECISIONS_SHOWN);
  if (chosen.length > 0) return chosen.map(describeDecision).join('\n');
  if (callId)
    throw new InputError(`No call "${callId}" was decided in this session. /policy why lists the latest.`);
  return 'No call has been decided in this session yet.';
}

/** Rules and commands are full of what Markdown would read as its own. */
function show({ app, conversation }: CommandContext, text: string): void {
  const lines = visibleText(app.redact(text, conversation.session.state.folder)).split('\n');
  conversation.transcript.add({
    kind: 'custom',
    rows: (width) => ['', ...lines.flatMap((line) => hang('  ', line, width))],
  });
  conversation.listener.changed();
}
