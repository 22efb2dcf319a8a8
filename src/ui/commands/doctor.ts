import { type Finding, MARKS } from '../../app/doctor/check.js';
import { hang } from '../text/rows.js';
import { style } from '../text/style.js';
import type { Command } from './command.js';

const PAINTS = { ok: style.good, off: style.dim, warning: style.caution, fault: style.bad };
const NAME_WIDTH = 10;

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
      rows: (width) => ['', ...findings.flatMap((finding) => rowsOf(finding, width))],
    });
    conversation.notice(conclusionOf(findings));
  },
};

function rowsOf({ name, status, detail, remedy }: Finding, width: number): string[] {
  const lead = `  ${PAINTS[status](MARKS[status])} ${style.bold(name.padEnd(NAME_WIDTH))}  `;
  const advice = remedy ? [(status === 'off' ? style.dim : style.accent)(remedy)] : [];
  return hang(lead, [detail, ...advice].join('\n'), width);
}
