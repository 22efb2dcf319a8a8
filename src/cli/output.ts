import { plainText } from '../runtime/text.js';

const WIDTH_IN_A_PIPE = 80;

export function outputWidth(): number {
  return process.stdout.columns || Number(process.env.COLUMNS) || WIDTH_IN_A_PIPE;
}

/** A command's result: the data with --json, and otherwise the words. */
export function report({ json }: { json?: boolean }, data: unknown, text: string): void {
  console.log(json ? JSON.stringify(data) : plainText(text));
}
