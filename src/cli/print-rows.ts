import { supportsColor } from 'chalk';
import { hasColour } from '../ui/text/style.js';
import { unstyled } from '../ui/text/width.js';

/** Prints rows that were styled for the chat. A pipe gets their text alone. */
export function printRows(rows: readonly string[]): void {
  const text = rows.join('\n');
  console.log(supportsColor && hasColour ? text : unstyled(text));
}
