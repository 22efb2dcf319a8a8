import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { packagePath } from './paths.js';

/** Every agent has a prompt of its name, and this layer cannot import the agents themselves. */
export function agentNames(): string[] {
  return readdirSync(packagePath('prompts'))
    .filter((file) => file.endsWith('_agent.md'))
    .map((file) => basename(file, '.md'));
}
