import { Text } from 'ink';
import { createContext, type ReactNode, use, useLayoutEffect, useRef } from 'react';
import type { Key } from '../terminal/keys.js';
import type { Size } from '../terminal/terminal.js';
import { truncate } from '../text/rows.js';
import { ReadyRows } from './ready-rows.js';

/** Returns true if it used the key. */
type KeyHandler = (key: Key) => boolean;

export interface Surroundings {
  size: Size;
  ready: ReadyRows;
  /** In the order that they were mounted: children before their parents. */
  handlers: Set<KeyHandler>;
}

export const SurroundingsContext = createContext<Surroundings>({
  size: { columns: 80, rows: 24 },
  ready: new ReadyRows(),
  handlers: new Set(),
});

export function useSize(): Size {
  return use(SurroundingsContext).size;
}

/** Offers the component each key, until one handler uses it. Ink's own `useInput` hears nothing. */
export function useKeys(handler: KeyHandler): void {
  const { handlers } = use(SurroundingsContext);
  const latest = useRef(handler);
  latest.current = handler;
  useLayoutEffect(() => {
    const stable: KeyHandler = (key) => latest.current(key);
    handlers.add(stable);
    return () => void handlers.delete(stable);
  }, [handlers]);
}

/** Styled rows that have their lines to themselves. Ink sees them as one. */
export function Rows({ rows, indent = 0 }: { rows: readonly string[]; indent?: number }): ReactNode {
  const { ready, size } = use(SurroundingsContext);
  const fitted = rows.map((row) => truncate(' '.repeat(indent) + row, size.columns));
  return rows.length > 0 && <Text>{ready.ticketFor(fitted.join('\n'))}</Text>;
}

export function Row({ text }: { text: string }): ReactNode {
  return <Rows rows={[text]} />;
}
