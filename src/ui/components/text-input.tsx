import { type ReactNode, useState } from 'react';
import { applyKey, bufferOf } from '../editor/buffer.js';
import { moveRow } from '../editor/layout.js';
import { PROMPT_WIDTH, promptRows } from '../editor/prompt.js';
import { Rows, useKeys, useSize } from './view.js';

interface TextInputProps {
  initial?: string;
  /** The most rows that it takes. */
  height: number;
  submit(text: string): void;
}

/** An input with the chat's editing keys. It leaves Escape to its parent. */
export function TextInput({ initial = '', height, submit }: TextInputProps): ReactNode {
  const { columns } = useSize();
  const [buffer, setBuffer] = useState(bufferOf(initial, 0));
  useKeys((key) => {
    const vertical = key.name === 'up' || key.name === 'down';
    const next = vertical
      ? moveRow(buffer, columns - PROMPT_WIDTH, key.name === 'up' ? -1 : 1)
      : applyKey(buffer, key);
    if (next) setBuffer(next);
    if (key.name === 'enter') submit(buffer.text);
    return next !== undefined || key.name === 'enter';
  });
  return <Rows rows={promptRows(buffer, columns, height)} />;
}
