import { type ReactNode, useMemo, useState } from 'react';
import { oneLine } from '../../runtime/text.js';
import { applyKey, bufferOf } from '../editor/buffer.js';
import { promptRows } from '../editor/prompt.js';
import { clamp, rule, spread, truncate } from '../text/rows.js';
import { keyHints, style } from '../text/style.js';
import { Rows, useKeys, useSize } from './view.js';

export interface Option<T> {
  label: string;
  /** Shown at the right, and searched like the label. */
  note?: string;
  value: T;
}

interface PickerProps<T> {
  /** Rows that are already styled and fitted. */
  heading: string[];
  options: readonly Option<T>[];
  /** One more option, made of what has been typed. */
  other?(typed: string): Option<T>;
  /** What each key does with the selected option. */
  actions: [key: string, meaning: string, act: (value: T) => void][];
  back: [meaning: string, act: () => void];
}

/** The input, the lines above and below it, and the keys. */
const FRAME_ROWS = 5;
const WIDEST = 120;

/** A list that narrows to the options that have every typed word. */
export function Picker<T>({ heading, options, other, actions, back }: PickerProps<T>): ReactNode {
  const { columns, rows } = useSize();
  const [query, setQuery] = useState(bufferOf(''));
  const [wanted, setSelected] = useState(0);
  const typed = query.text.trim();
  const searched = useMemo(
    () => options.map((option) => ({ option, text: `${option.label} ${option.note ?? ''}`.toLowerCase() })),
    [options],
  );
  const matches = useMemo(() => {
    const words = typed.toLowerCase().split(/\s+/);
    return searched
      .filter(({ text }) => words.every((word) => text.includes(word)))
      .map(({ option }) => option);
  }, [searched, typed]);
  const found =
    other && typed && !matches.some(({ label }) => label === typed) ? [...matches, other(typed)] : matches;
  const selected = clamp(wanted, 0, found.length - 1);
  const room = Math.max(1, rows - heading.length - FRAME_ROWS);
  const steps: Record<string, number> = { ...STEPS, pageup: -room, pagedown: room };

  useKeys((key) => {
    const [, , act] = actions.find(([name]) => name === key.name) ?? [];
    const option = found[selected];
    const next = applyKey(query, key);
    if (key.name === 'escape') back[1]();
    else if (act && option) act(option.value);
    else if (next) setQuery(next);
    setSelected(next && next.text !== query.text ? 0 : selected + (steps[key.name] ?? 0));
    return true;
  });

  const width = Math.min(columns - 2, WIDEST);
  const top = clamp(selected - Math.floor(room / 2), 0, found.length - room);
  const list = found.slice(top, top + room).map(({ label, note = '' }, index) => {
    const text = oneLine(label);
    const line = top + index === selected ? style.accent(style.bold(`▸ ${text}`)) : `  ${text}`;
    return spread(line, style.dim(truncate(oneLine(note), Math.floor(width / 2))), width);
  });
  const hints = keyHints([
    ['↑↓', 'choose'],
    ...actions.map(([key, meaning]) => [key, meaning] as const),
    ['esc', back[0]],
  ]);
  return (
    <Rows
      rows={[
        ...heading,
        rule(columns),
        ...promptRows(query, columns, 1, other ? 'Type to search, or type any name' : 'Type to search'),
        rule(columns, '', found.length > room ? style.dim(`${selected + 1}/${found.length}`) : ''),
        ...(list.length > 0 ? list : [style.dim(typed ? '  Nothing matches.' : '  Type a name.')]),
        rule(columns),
        `  ${hints}`,
      ]}
    />
  );
}

const STEPS = { up: -1, down: 1, 'ctrl+p': -1, 'ctrl+n': 1, wheelup: -1, wheeldown: 1 };
