import { type ReactNode, useState } from 'react';
import { Rows, useKeys, useSize } from '../components/view.js';
import { applyKey, bufferOf } from '../editor/buffer.js';
import { promptRows } from '../editor/prompt.js';
import { rule } from '../text/rows.js';
import { keyHints } from '../text/style.js';
import { DOT } from './vault.js';

interface QuestionProps {
  heading: string[];
  initial?: string | undefined;
  masked?: boolean;
  submit(text: string): void;
  back(): void;
}

export function Question({ heading, initial = '', masked, submit, back }: QuestionProps): ReactNode {
  const { columns } = useSize();
  const [buffer, setBuffer] = useState(bufferOf(initial));
  useKeys((key) => {
    if (key.name === 'enter') submit(buffer.text.trim());
    else if (key.name === 'escape') back();
    else setBuffer(applyKey(buffer, { ...key, text: key.text.replace(/\s/g, '') }) ?? buffer);
    return true;
  });
  const shown = masked ? bufferOf(DOT.repeat(buffer.text.length), buffer.cursor) : buffer;
  const hints = keyHints([
    ['enter', 'next'],
    ['esc', 'back'],
  ]);
  return (
    <Rows rows={[...heading, rule(columns), ...promptRows(shown, columns, 3), rule(columns), `  ${hints}`]} />
  );
}

export function Wait({ heading, cancel }: { heading: string[]; cancel(): void }): ReactNode {
  useKeys(({ name }) => {
    if (name === 'escape') cancel();
    return true;
  });
  return <Rows rows={[...heading, '', `  ${keyHints([['esc', 'cancel']])}`]} />;
}
