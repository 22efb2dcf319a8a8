import type { ReactNode } from 'react';
import type { TextBuffer } from '../editor/buffer.js';
import type { Composer } from '../editor/composer.js';
import { promptRows } from '../editor/prompt.js';
import { clamp, pad, rule, spread, truncateStart } from '../text/rows.js';
import { keyHints, style } from '../text/style.js';
import { widthOf } from '../text/width.js';
import type { Search } from '../transcript/search.js';
import { type Status, StatusBar } from './status-bar.js';
import { Row, Rows, useSize } from './view.js';

const MENU_ROWS = 7;

type MenuProps = Pick<Composer, 'completion' | 'selected'>;

interface DockProps extends MenuProps {
  buffer: TextBuffer;
  placeholder: string;
  /** Let into the line above the input. */
  hint: string;
  status: Status;
}

/** The input, with its completions or the status bar under it. */
export function Dock({ buffer, completion, selected, placeholder, hint, status }: DockProps): ReactNode {
  const { columns, rows } = useSize();
  const input = promptRows(buffer, columns, Math.max(1, Math.floor(rows / 3)), placeholder);
  return (
    <>
      <Row text={rule(columns, '', hint)} />
      <Rows rows={input} />
      <Row text={rule(columns)} />
      {completion ? <Menu completion={completion} selected={selected} /> : <StatusBar {...status} />}
    </>
  );
}

function Menu({ completion, selected }: MenuProps): ReactNode {
  const { columns, rows } = useSize();
  const all = completion?.suggestions ?? [];
  const height = clamp(rows - 8, 1, MENU_ROWS);
  const top = clamp(selected - Math.floor(height / 2), 0, all.length - height);
  const labelWidth = all.reduce((most, { text, note }) => Math.max(most, note ? widthOf(text) : 0), 0);
  const lines = all.slice(top, top + height).map(({ text, note }, index) => {
    const label = pad(truncateStart(text, columns - 10), labelWidth);
    const line = top + index === selected ? style.accent(style.bold(`▸ ${label}`)) : `  ${label}`;
    const count =
      index === height - 1 && all.length > height ? style.dim(`${selected + 1}/${all.length}`) : '';
    return spread(`${line}  ${style.dim(note)}`, count, columns - 1);
  });
  return <Rows rows={lines} />;
}

export function SearchBar({ search }: { search: Search }): ReactNode {
  const { columns } = useSize();
  const hints = keyHints([
    ['↑', 'older'],
    ['↓', 'newer'],
    ['esc', 'close'],
  ]);
  const heading = rule(columns, 'Search the transcript', search.miss);
  return <Rows rows={[heading, ...promptRows(search.buffer, columns, 1), rule(columns), `  ${hints}`]} />;
}
