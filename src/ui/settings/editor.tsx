import { type ReactNode, useReducer, useRef, useState } from 'react';
import { messageOf } from '../../runtime/errors.js';
import { counted, oneLine } from '../../runtime/text.js';
import { Rows, useKeys, useSize } from '../components/view.js';
import type { Key } from '../terminal/keys.js';
import { shortPath } from '../text/paths.js';
import { hang, rule, spread, truncateStart } from '../text/rows.js';
import { keyHints, style } from '../text/style.js';
import { widthOf } from '../text/width.js';
import type { Draft } from './draft.js';
import { draftRows, markOf } from './draft-rows.js';

interface SettingsEditorProps {
  file: string;
  draft: Draft;
  save(text: string): Promise<void>;
  editElsewhere(text: string): Promise<string>;
  close(): void;
}

const MESSAGE_ROWS = 2;
/** The title, the sections, the line under the text, the message and the keys. */
const FRAME_ROWS = 4 + MESSAGE_ROWS;
const HINTS = [
  ['ctrl+s', 'save'],
  ['esc', 'leave'],
  ['tab', 'section'],
  ['ctrl+_', 'undo'],
  ['ctrl+o', '$EDITOR'],
] as const;
const LEAVING_HINTS = [
  ['y', 'save'],
  ['n', 'discard'],
  ['esc', 'keep editing'],
] as const;

export function SettingsEditor({ file, draft, save, editElsewhere, close }: SettingsEditorProps): ReactNode {
  const { columns, rows } = useSize();
  const height = Math.max(1, rows - FRAME_ROWS);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const [leaving, setLeaving] = useState(false);
  const [failure, setFailure] = useState('');
  const top = useRef(0);
  const busy = useRef(false);

  const attempt = (work: () => Promise<void>): void => {
    busy.current = true;
    work()
      .catch((error) => setFailure(draft.vault.redact(messageOf(error), draft.text)))
      .finally(() => {
        busy.current = false;
        redraw();
      });
  };
  const finish = async (): Promise<void> => {
    const error = draft.firstError;
    if (error) {
      draft.goTo((error.line ?? 1) - 1, Number.POSITIVE_INFINITY);
      throw new Error(`Not saved. Line ${error.line}: ${error.message}`);
    }
    await save(draft.text);
    close();
  };
  const goOutside = async (): Promise<void> => {
    const before = draft.text;
    const after = await editElsewhere(before);
    if (after === before) return;
    draft.load(after);
    await finish();
  };
  const answer = ({ name, text }: Key): void => {
    const word = text.toLowerCase() || name;
    if (word === 'y' || word === 'ctrl+s') attempt(finish);
    else if (word === 'n' || word === 'ctrl+c') close();
    else if (word !== 'escape') return;
    setLeaving(false);
  };
  useKeys((key) => {
    if (busy.current) return true;
    const leaves = key.name === 'escape' || key.name === 'ctrl+c';
    setFailure('');
    if (leaving) answer(key);
    else if (leaves && draft.isChanged) setLeaving(true);
    else if (leaves) close();
    else if (key.name === 'ctrl+s') attempt(finish);
    else if (key.name === 'ctrl+o') attempt(goOutside);
    else draft.press(key, height - 1);
    redraw();
    return true;
  });

  const text = draftRows(draft, top.current, columns, height);
  top.current = text.top;
  const [mark, message] = leaving
    ? [style.caution('?'), style.bold('Save your changes?')]
    : failure
      ? [markOf('error'), oneLine(failure)]
      : verdict(draft);
  const said = hang(`${mark} `, message, columns - 3);
  const path = style.dim(truncateStart(shortPath(file), columns - 25));
  const count = draft.problems.length;
  return (
    <Rows
      rows={[
        spread(`  ${style.bold('Settings')}  ${path}`, draft.isChanged ? 'changed' : '', columns - 1),
        rule(columns, sectionBar(draft, columns - 5)),
        ...text.rows,
        rule(columns, '', count > 0 ? keyHints([['ctrl+g', counted(count, 'problem')]]) : ''),
        ...Array.from({ length: MESSAGE_ROWS }, (_, row) => said[row] ?? ''),
        `  ${keyHints(leaving ? LEAVING_HINTS : HINTS)}`,
      ]}
    />
  );
}

function verdict({ problems, line, firstError }: Draft): [mark: string, message: string] {
  const problem = problems.find((each) => each.line === line + 1) ?? firstError ?? problems[0];
  if (!problem) return [style.good('✓'), style.dim('Valid')];
  return [markOf(problem.severity), `Line ${problem.line}: ${oneLine(problem.message)}`];
}

function sectionBar({ sections, line }: Draft, width: number): string {
  const current = sections.findLastIndex((section) => section.line <= line);
  const names = sections.map(({ name }, index) =>
    index === current ? style.bold(style.accent(name)) : style.dim(name),
  );
  let first = 0;
  while (first < current && widthOf(names.slice(first, current + 1).join('  ')) > width) first++;
  let last = names.length;
  while (last > current + 1 && widthOf(names.slice(first, last).join('  ')) > width) last--;
  return names.slice(first, last).join('  ');
}
