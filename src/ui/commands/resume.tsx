import { basename } from 'node:path';
import { type ReactNode, useState } from 'react';
import { messageOf } from '../../runtime/errors.js';
import type { SessionSummary } from '../../runtime/store.js';
import { counted, oneLine } from '../../runtime/text.js';
import { type Option, Picker } from '../components/picker.js';
import { useSize } from '../components/view.js';
import { truncate } from '../text/rows.js';
import { style } from '../text/style.js';
import type { Command } from './command.js';

const MOST_SESSIONS = 50_000;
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
    const sessions = (await app.listSessions({ resumable: true, limit: MOST_SESSIONS }))
      .filter((session) => session.id !== id)
      .sort((a, b) => Number(isHere(b)) - Number(isHere(a)));
    if (sessions.length === 0) return conversation.notice('There is no earlier session.');

    let chosen: string | undefined;
    await openView((close) => (
      <SessionPicker
        options={sessions.map((session) => optionFor(session, isHere(session)))}
        erase={(value) => app.store.delete(value)}
        close={(value) => {
          chosen = value;
          close();
        }}
      />
    ));
    if (chosen) await switchTo({ id: chosen });
  },
};

interface SessionPickerProps {
  options: Option<string>[];
  erase(id: string): Promise<void>;
  close(chosen?: string): void;
}

function SessionPicker({ options: all, erase, close }: SessionPickerProps): ReactNode {
  const { columns } = useSize();
  const [options, setOptions] = useState(all);
  const [doomed, setDoomed] = useState<string>();
  const [notice, setNotice] = useState('');

  function remove(id: string): void {
    const title = oneLine(options.find(({ value }) => value === id)?.label ?? '');
    setDoomed(doomed === id ? undefined : id);
    if (doomed !== id) setNotice(`Press Ctrl+X again to delete for good: ${title}`);
    else {
      erase(id).then(
        () => {
          setOptions((shown) => shown.filter(({ value }) => value !== id));
          setNotice(`Deleted: ${title}`);
          if (options.length === 1) close();
        },
        (error) => setNotice(oneLine(messageOf(error))),
      );
    }
  }

  const title = `  ${style.bold('Resume a session')}   ${style.dim("this folder's first")}`;
  return (
    <Picker
      heading={[title, style.accent(truncate(`  ${notice}`, columns))]}
      options={options}
      actions={[
        ['enter', 'resume', close],
        ['ctrl+x', 'delete', remove],
      ]}
      back={['close', () => close()]}
    />
  );
}

function optionFor({ id, title, folder, status, updatedAt }: SessionSummary, here: boolean): Option<string> {
  const open = status === 'waiting' || status === 'unfinished';
  const note = [open && status, !here && basename(folder), ago(updatedAt)].filter(Boolean).join(' · ');
  return { label: title, note, value: id };
}

function ago(time: number): string {
  const passed = Date.now() - time;
  const [unit, length] = UNITS.find(([, ms]) => passed >= ms) ?? [];
  if (!unit) return 'just now';
  return `${counted(Math.floor(passed / length), unit)} ago`;
}
