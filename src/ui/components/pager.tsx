import { type ReactNode, useMemo, useState } from 'react';
import { type Document, sectionHeading } from '../review/document.js';
import type { Key } from '../terminal/keys.js';
import {
  isBefore,
  lastStart,
  offset,
  type Place,
  rowsFrom,
  START,
  shareBefore,
  within,
} from '../text/blocks.js';
import { clamp, rule } from '../text/rows.js';
import { keyHints, style } from '../text/style.js';
import { Row, Rows, useKeys, useSize } from './view.js';

const WHEEL_ROWS = 3;
/** The lines above and below, the second of which names the keys. */
const FRAME_ROWS = 2;
/** A file's counts stay within sight of its name. */
const WIDEST = 140;

interface PagerProps {
  /** Must keep its identity, since it is laid out again whenever it changes. */
  document: Document;
  /** The most that it may take, its two lines included. */
  height: number;
  /** False while the keys belong to an input beside it. */
  active?: boolean;
}

/** A document to move through by line, page and file. */
export function Pager({ document, height, active = true }: PagerProps): ReactNode {
  const { columns } = useSize();
  const { sections } = document;
  const width = Math.min(columns - 2, WIDEST);
  const blocks = useMemo(() => document.at(width), [document, width]);
  const [chosen, setChosen] = useState({ place: START, width });
  const setTop = (place: Place): void => setChosen({ place, width });
  // In a wider window the same row of a line is further into it, past text that has not been read.
  const wanted = width > chosen.width ? { ...chosen.place, row: 0 } : chosen.place;
  const [picked, setPicked] = useState<number>();

  const most = Math.max(1, height - FRAME_ROWS);
  const opening = rowsFrom(blocks, START, most + 1).length;
  const room = clamp(opening, 1, most);
  const scrolls = opening > room;
  const hasFiles = scrolls && sections.length > 1;
  // The last file can come to the top like any other.
  const lastFile = (hasFiles && sections.at(-1)?.place) || START;
  const lastPage = lastStart(blocks, room);
  const lastTop = isBefore(lastPage, lastFile) ? lastFile : lastPage;
  const top = isBefore(wanted, lastTop) ? within(blocks, wanted) : lastTop;
  const current = sections.findLastIndex(({ place }) => !isBefore(top, place));

  const pressInList = (key: Key, at: number): void => {
    const step = { home: -at, end: sections.length }[key.name] ?? stepOf(key, room) ?? 0;
    setPicked(clamp(at + step, 0, sections.length - 1));
    if (key.name === 'enter') setTop(sections[at]?.place ?? START);
    if (key.name === 'enter' || key.name === 'escape' || key.name === 'tab') setPicked(undefined);
  };
  const target = (key: Key): Place | undefined => {
    if (key.name === 'right') return sections[current + 1]?.place ?? top;
    if (key.name === 'left') return sections.findLast(({ place }) => isBefore(place, top))?.place ?? START;
    if (key.name === 'home') return START;
    if (key.name === 'end') return lastTop;
    const step = stepOf(key, room);
    return step === undefined ? undefined : offset(blocks, top, step);
  };
  useKeys((key) => {
    if (!active) return false;
    if (picked !== undefined) pressInList(key, picked);
    else if (key.name === 'tab' && hasFiles) setPicked(Math.max(0, current));
    else if (target(key) === undefined) return false;
    else setTop(target(key) ?? top);
    return true;
  });

  if (picked !== undefined) {
    const first = clamp(picked - Math.floor(room / 2), 0, sections.length - room);
    const list = sections.slice(first, first + room).map(({ title, note }, index) => {
      const isPicked = first + index === picked;
      const row = sectionHeading(isPicked ? style.bold(style.accent(title)) : title, note, width - 2);
      return `${isPicked ? style.accent('▸') : ' '} ${row}`;
    });
    const above = rule(columns, 'Files', `${picked + 1}/${sections.length}`);
    return <Frame above={above} rows={list} room={room} below={rule(columns, keyHints(LIST_HINTS))} />;
  }

  // The heading of the file at the top moves into the line, so it stays in view.
  const section = hasFiles ? sections[current] : undefined;
  const counts = section ? `${section.note}  ${style.dim(`${current + 1}/${sections.length}`)}` : '';
  const first = offset(blocks, top, section ? 1 : 0);
  const rows = rowsFrom(blocks, first, room + 1);
  const read =
    rows.length > room ? `${Math.floor(shareBefore(blocks, offset(blocks, first, room)) * 100)}%` : 'end';
  const hints = active ? keyHints(hasFiles ? [...SCROLL_HINTS, ...FILE_HINTS] : SCROLL_HINTS) : '';
  return (
    <Frame
      above={rule(columns, section && style.bold(section.title), counts)}
      rows={rows}
      room={room}
      below={scrolls ? rule(columns, hints, style.dim(read)) : rule(columns)}
    />
  );
}

const SCROLL_HINTS = [
  ['↑↓', 'line'],
  ['space', 'page'],
] as const;
const FILE_HINTS = [
  ['←→', 'file'],
  ['tab', 'all files'],
] as const;
const LIST_HINTS = [
  ['↑↓', 'choose'],
  ['enter', 'go there'],
  ['esc', 'back'],
] as const;

function Frame({
  above,
  rows,
  room,
  below,
}: {
  above: string;
  rows: string[];
  room: number;
  below: string;
}): ReactNode {
  return (
    <>
      <Row text={above} />
      <Rows indent={1} rows={Array.from({ length: room }, (_, index) => rows[index] ?? '')} />
      <Row text={below} />
    </>
  );
}

/** How many rows down a key scrolls, if it is one that does. */
function stepOf({ name, text }: Key, room: number): number | undefined {
  const page = Math.max(1, room - 1);
  if (name === 'text' && text.trim() === '') return page * text.length;
  return {
    up: -1,
    down: 1,
    wheelup: -WHEEL_ROWS,
    wheeldown: WHEEL_ROWS,
    pageup: -page,
    pagedown: page,
  }[name];
}

/** A titled document that fills the window, for a command to open. */
export function PagerView({
  title,
  document,
  close,
}: Pick<PagerProps, 'document'> & { title: string; close(): void }): ReactNode {
  const { rows } = useSize();
  useKeys(({ name, text }) => {
    if (name === 'escape' || name === 'enter' || text === 'q') close();
    return true;
  });
  return (
    <>
      <Row text={` ${style.bold(title)}   ${keyHints([['esc', 'close']])}`} />
      <Pager document={document} height={rows - 1} />
    </>
  );
}
