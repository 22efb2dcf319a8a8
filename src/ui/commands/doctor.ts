import { findingRows } from '../text/findings.js';
import type { Command } from './command.js';

export const doctor: Command = {
  name: 'doctor',
  summary: 'Check the model, the project and all else that Armature needs',
  async run({ app, conversation }) {
    const { conclusionOf, examine } = await import('../../app/doctor/index.js');
    conversation.notice('Checking…');
    const checks = examine({ app, folder: conversation.session.state.folder, env: app.loaded.env });
    const findings = await Promise.all(checks.map(({ finding }) => finding));
    conversation.transcript.add({
      kind: 'custom',
      rows: (width) => [
        '',
        ...findings.flatMap((finding) => findingRows(finding, width - 2)).map((row) => `  ${row}`),
      ],
    });
    conversation.notice(conclusionOf(findings));
  },
};
