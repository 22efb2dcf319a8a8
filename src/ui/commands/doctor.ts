import type { Command } from './command.js';

export const doctor: Command = {
  name: 'doctor',
  summary: 'Check the model, the project and all else that Armature needs',
  async run({ app, conversation }) {
    const { conclusionOf, examine } = await import('../../app/doctor/index.js');
    conversation.notice('Checking…');
    const checks = examine({ app, folder: conversation.session.state.folder, env: app.loaded.env });
    const findings = await Promise.all(checks.map(({ finding }) => finding));
    for (const { name, status, detail, remedy } of findings) {
      const text = [`${name}: ${detail}`, remedy].filter(Boolean).join('\n');
      conversation.notice(text, status === 'fault' ? 'error' : status === 'warning' ? 'warning' : undefined);
    }
    conversation.notice(conclusionOf(findings));
  },
};
