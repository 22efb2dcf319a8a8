import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { packagePath } from './paths.js';

let names: string[] | undefined;

/** Every agent has a prompt of its name, and this layer cannot import the agents themselves. */
export function agentNames(): string[] {
  names ??= readdirSync(packagePath('prompts'))
    .filter((file) => file.endsWith('_agent.md'))
    .map((file) => basename(file, '.md'));
  return names;
}
