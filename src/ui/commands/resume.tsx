import { basename } from 'node:path';
import { type ReactNode, useEffect, useState } from 'react';
import { messageOf } from '../../runtime/errors.js';
import type { SessionFilter, SessionSummary } from '../../runtime/store.js';
import { counted, oneLine } from '../../runtime/text.js';
import { type Option, Picker } from '../components/picker.js';
import { useSize } from '../components/view.js';
import { truncate } from '../text/rows.js';
import { style } from '../text/style.js';
import type { Command } from './command.js';

const MOST_SESSIONS = 50_000;
/** Reading thousands takes a moment, so the rest follow once these are on screen. */
const SHOWN_AT_ONCE = 100;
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
    const list = async (filter: SessionFilter): Promise<Option<string>[]> =>
      (await app.listSessions({ ...filter, resumable: true }))
        .filter((session) => session.id !== id)
        .sort((a, b) => Number(isHere(b)) - Number(isHere(a)))
        .map((session) => optionFor(session, isHere(session)));
    const listAll = (): Promise<Option<string>[]> => list({ limit: MOST_SESSIONS });
    const newest = await list({ folder: state.folder, limit: SHOWN_AT_ONCE });
    const isLong = newest.length >= SHOWN_AT_ONCE - 1;
    const options = isLong ? newest : await listAll();
    if (options.length === 0) return conversation.notice('There is no earlier session.');

    let chosen: string | undefined;
    await openView((close) => (
      <SessionPicker
        options={options}
        listAll={isLong ? listAll : undefined}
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
  /** Given when `options` are only the first. */
  listAll: (() => Promise<Option<string>[]>) | undefined;
  erase(id: string): Promise<void>;
  close(chosen?: string): void;
}

function SessionPicker({ options: first, listAll, erase, close }: SessionPickerProps): ReactNode {
  const { columns } = useSize();
  const [options, setOptions] = useState(first);
  const [doomed, setDoomed] = useState<string>();
  const [notice, setNotice] = useState('');
  useEffect(() => {
    const timer = setTimeout(() =>
      listAll?.().then(setOptions, (error) => setNotice(oneLine(messageOf(error)))),
    );
    return () => clearTimeout(timer);
  }, [listAll]);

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
