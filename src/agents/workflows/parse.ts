import * as z from 'zod';
import { YamlError, YamlText } from '../../config/yaml.js';
import { InputError, messageOf } from '../../runtime/errors.js';
import type { PlanStep } from '../../runtime/events.js';
import { readChain, stepsOf } from './chain.js';
import { builtInRole, ROLES, type Role } from './roles.js';

const VERSION = 1;
const QUOTE_IT = 'A chain that starts with "[" goes in quotes.';

const prompt = z.string().trim().min(1);
const workflowSchema = z.strictObject({
  version: z.literal([VERSION, String(VERSION)], `Start the file with "version: ${VERSION}"`),
  description: z.string().trim().nullish(),
  chain: z.string(`Give one line, as in researcher >> writer. ${QUOTE_IT}`),
  roles: z
    .record(
      z.string().max(60),
      z.preprocess(
        (role) => (typeof role === 'string' ? { prompt: role } : role),
        z.strictObject({ agent: z.string().trim().toLowerCase().optional(), prompt }),
      ),
    )
    .nullish(),
});

export interface Workflow {
  description: string;
  /** As it was written. */
  chain: string;
  steps: PlanStep[];
}

export function parseWorkflow(text: string, file: string): Workflow {
  try {
    const { data, error } = workflowSchema.safeParse(dataOf(text));
    if (error) throw new Error(z.prettifyError(error));
    const { stages, rest } = readChain(data.chain);
    if (rest) throw new Error(`The chain needs >> before "${rest}".`);
    const roles = new Map(
      Object.entries(data.roles ?? {}).map(([name, role]) => roleOf(name.toLowerCase(), role)),
    );
    const chain = data.chain.trim().replace(/\s+/g, ' ');
    return { description: data.description ?? '', chain, steps: stepsOf(stages, roles) };
  } catch (cause) {
    const hint = cause instanceof YamlError && /^chain:\s*\[/m.test(text) ? ` ${QUOTE_IT}` : '';
    throw new InputError(`${file} is not a valid workflow.\n${messageOf(cause)}${hint}`, { cause });
  }
}

function dataOf(text: string): unknown {
  const data = (new YamlText(text).data() ?? {}) as { version?: number };
  if (Number(data.version) > VERSION)
    throw new Error('It was written for a newer Armature. Upgrade to run it.');
  return data;
}

/** With no agent named, a role keeps that of the built-in one that it replaces, or else has no tools. */
function roleOf(name: string, { agent, prompt }: { agent?: string; prompt: string }): [string, Role] {
  const base = agent ? builtInRole(agent) : (builtInRole(name) ?? ROLES.get('writer'));
  if (!base)
    throw new Error(`The agent of "${name}" must be one of ${[...ROLES.keys()].join(', ')}, not "${agent}".`);
  return [name, { agent: base.agent, prompt }];
}
