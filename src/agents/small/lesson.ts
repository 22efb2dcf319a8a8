import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packagePath } from '../../config/paths.js';
import type { Json, Message } from '../../runtime/model.js';

/** Besides `user` it has one key: `answer`, or the name of the tool that is called. */
type Example = { user: string } & Record<string, Json>;

export interface Lesson {
  system: string;
  examples: Message[];
}

const read = new Map<string, Lesson>();

/** A small model follows worked examples, given as turns of its own, far better than rules. */
export function lesson(name: string): Lesson {
  const known = read.get(name);
  if (known) return known;
  const { system, examples } = parse(readFileSync(packagePath('prompts', 'small', `${name}.yaml`), 'utf8'));
  read.set(name, { system: system.trimEnd(), examples: examples.flatMap(turnsOf) });
  return lesson(name);
}

export function turnsOf({ user, ...reply }: Example, index: number): Message[] {
  const [name = '', args = ''] = Object.entries(reply)[0] ?? [];
  const request: Message = { role: 'user', text: user };
  if (name === 'answer') return [request, { role: 'assistant', text: String(args), calls: [] }];
  const id = `example${index}`;
  return [
    request,
    { role: 'assistant', text: '', calls: [{ id, name, args }] },
    { role: 'results', results: [{ callId: id, text: '', isError: false }] },
  ];
}
