import { type Command, type CommandOptions, InvalidArgumentError } from 'commander';
import type { ExitStatus } from './exit.js';

/** Gets the command's arguments, and then its options with the program's. */
type Action = (...argumentsAndOptions: never[]) => Promise<ExitStatus>;
type CamelCase<Name> = Name extends `${infer A}-${infer B}` ? `${A}${Capitalize<CamelCase<B>>}` : Name;
type NameIn<Usage> = Usage extends `${infer Name} ${string}` ? Name : Usage;

/** Adds a command whose code loads only when it runs. For `apply <file>`, the module exports `applyCommand`. */
export function add<Usage extends string>(
  parent: Command,
  usage: Usage,
  description: string,
  load: () => Promise<Record<`${CamelCase<NameIn<Usage>>}Command`, Action>>,
  options?: CommandOptions,
): Command {
  const command = parent.command(usage, options);
  return command.description(description).action(async () => {
    const name = `${command.name().replace(/-(.)/g, (_, letter) => letter.toUpperCase())}Command`;
    const actions: Record<string, Action> = await load();
    const inputs = [...command.processedArgs, command.optsWithGlobals()] as never[];
    process.exitCode = await actions[name]?.(...inputs);
  });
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

export function parseMountPath(value: string): string {
  const path = `/${value.split('/').filter(Boolean).join('/')}`;
  if (/^[\w./-]+$/.test(path) && path !== '/health') return path;
  throw new InvalidArgumentError('Use a path such as /mcp, of letters, digits, "-" and "_".');
}
