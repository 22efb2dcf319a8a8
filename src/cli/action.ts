import { type Command, InvalidArgumentError } from 'commander';
import type { ExitStatus } from './exit.js';
import type { CommonOptions } from './options.js';

/** An action that gets its command's arguments and options, the program's included, and sets the exit status. */
export function run<Options = object>(
  action: (args: string[], options: CommonOptions & Options) => Promise<ExitStatus>,
): (this: Command) => Promise<void> {
  return async function (this: Command) {
    process.exitCode = await action(this.args, this.optsWithGlobals());
  };
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function parseCount(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new InvalidArgumentError('Use a whole number above zero.');
  return Number(value);
}

export function parsePort(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError('Use 0 to 65535.');
  return Number(value);
}
