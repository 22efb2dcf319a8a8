import { InputError, messageOf } from '../../runtime/errors.js';
import { counted } from '../../runtime/text.js';
import type { Command, CommandContext } from './command.js';

export const trust: Command = {
  name: 'trust',
  argument: '[revoke]',
  choices: [{ text: 'revoke', note: 'Withdraw all trust in this project' }],
  summary: "Review and trust this project's settings and skills",
  async run({ app, conversation, openView, applySettings }, argument) {
    const { session } = conversation;
    const project = await import('../../app/trust.js');
    if (argument.toLowerCase() === 'revoke') {
      project.distrust(app, session);
      conversation.notice('Nothing in this project is trusted now.');
      return applySettings();
    }
    if (argument) throw new InputError('Use /trust, or /trust revoke.');

    const all = project.trustables(app, { session });
    const waiting = project.notTrusted(all);
    if (waiting.length === 0) {
      const names = all.map(({ name }) => name).join(', ');
      return conversation.notice(
        names ? `Trusted: ${names}. /trust revoke withdraws that.` : 'Nothing here needs trust.',
      );
    }
    const files = waiting.map((item) => ({
      heading: project.headingOf(item),
      text: project.contentOf(app, item, session),
    }));
    const { trustView } = await import('../review/trust-view.js');
    let agreed = false;
    await openView((close) =>
      trustView(files, (yes) => {
        agreed = yes;
        close();
      }),
    );
    if (!agreed) return;
    project.trust(app, waiting);
    conversation.notice(`Trusted ${counted(waiting.length, 'item')}, until one is edited.`);
    applySettings();
  },
};

/** In the background, so that the chat starts no later for it. */
export function noteUntrusted({ app, conversation }: CommandContext): void {
  import('../../app/trust.js')
    .then(({ untrustedNotice }) => untrustedNotice(app, '/trust', { session: conversation.session }))
    .catch(messageOf)
    .then((line) => line && conversation.notice(line, 'warning'));
}
