import { basename } from 'node:path';
import type { SessionSummary } from '../../runtime/store.js';
import { type Option, Picker } from '../components/picker.js';
import { style } from '../text/style.js';
import type { Command } from './command.js';

const MOST_SESSIONS = 2000;
const UNITS = [
  ['year', 365 * 86_400_000],
  ['month', 30 * 86_400_000],
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export const resume: Command = {
  name: 'resume',
  argument: '[ID]',
  summary: 'Go back to an earlier session',
  async run({ app, conversation, openView, switchTo }, argument) {
    if (argument) return switchTo({ id: argument });
    const { id, state } = conversation.session;
    const isHere = ({ folder }: SessionSummary): boolean => folder === state.folder;
    const options = (await app.listSessions({ resumable: true, limit: MOST_SESSIONS }))
      .filter((session) => session.id !== id)
      .sort((a, b) => Number(isHere(b)) - Number(isHere(a)))
      .map((session) => optionFor(session, isHere(session)));
    if (options.length === 0) return conversation.notice('There is no earlier session.');

    let chosen: string | undefined;
    await openView((close) => {
      const choose = (value: string): void => {
        chosen = value;
        close();
      };
      return (
        <Picker
          heading={[`  ${style.bold('Resume a session')}   ${style.dim("this folder's first")}`]}
          options={options}
          actions={[['enter', 'resume', choose]]}
          back={['close', close]}
        />
      );
    });
    if (chosen) await switchTo({ id: chosen });
  },
};

function optionFor({ id, title, folder, status, updatedAt }: SessionSummary, here: boolean): Option<string> {
  const open = status === 'waiting' || status === 'unfinished';
  const note = [open && status, !here && basename(folder), ago(updatedAt)].filter(Boolean).join(' · ');
  return { label: title, note, value: id };
}

function ago(time: number): string {
  const passed = Date.now() - time;
  const [unit, length] = UNITS.find(([, ms]) => passed >= ms) ?? [];
  if (!unit) return 'just now';
  const count = Math.floor(passed / length);
  return `${count} ${unit}${count === 1 ? '' : 's'} ago`;
}
