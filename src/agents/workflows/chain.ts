import { closest } from 'fastest-levenshtein';
import { InputError } from '../../runtime/errors.js';
import type { PlanStep } from '../../runtime/events.js';
import { MAX_STEPS } from '../../runtime/plan-tool.js';
import { builtInRole, ROLES, type Role } from './roles.js';

const NAME = /[\p{L}\p{N}_-]+/u;
const STAGE = new RegExp(String.raw`\s*(?:(${NAME.source})|\[([^\][]*)\])`, 'uy');
const ARROW = /\s*>>/y;
const WHOLE_NAME = new RegExp(`^${NAME.source}$`, 'u');
const EXAMPLE = 'as in researcher >> [writer, charter] >> editor';

/** The chain that a text starts with, as lists of names that run side by side, and the text after it. */
export function readChain(text: string): { stages: string[][]; rest: string } {
  const stages: string[][] = [];
  let at = 0;
  do {
    STAGE.lastIndex = at;
    const [, single, list = ''] = STAGE.exec(text) ?? [];
    const names = (single ?? list).split(',').map((name) => name.trim().toLowerCase());
    if (!names.every((name) => WHOLE_NAME.test(name))) {
      const place = at === 0 ? 'start with' : `go on after "${text.slice(0, at).trim()}" with`;
      throw new InputError(`The chain must ${place} a name or a list of names, ${EXAMPLE}.`);
    }
    stages.push(names);
    if (stages.flat().length > MAX_STEPS)
      throw new InputError(`A chain can have ${MAX_STEPS} steps at most. Split it.`);
    ARROW.lastIndex = STAGE.lastIndex;
    at = ARROW.test(text) ? ARROW.lastIndex : 0;
  } while (at > 0);
  const rest = text.slice(STAGE.lastIndex).trim();
  // Taken for the input, a mistyped arrow would quietly run half the chain.
  if (/^(>|->|=>|\||,|→|»)/.test(rest))
    throw new InputError(`Join the steps of a chain with >>, ${EXAMPLE}.`);
  return { stages, rest: rest.replace(/^:\s*/, '') };
}

/** Each step needs all of the stage before it. */
export function stepsOf(stages: string[][], own: ReadonlyMap<string, Role> = new Map()): PlanStep[] {
  const uses = new Map<string, number>();
  let needs: string[] = [];
  return stages.flatMap((names) => {
    const steps = names.map((name): PlanStep => {
      const { agent, prompt } = own.get(name) ?? builtInRole(name) ?? unknownRole(name, own);
      const use = (uses.get(name) ?? 0) + 1;
      uses.set(name, use);
      const id = use > 1 ? `${name} ${use}` : name;
      return { id, agent, task: id, prompt, needs };
    });
    needs = steps.map(({ id }) => id);
    return steps;
  });
}

function unknownRole(name: string, own: ReadonlyMap<string, Role>): never {
  const known = [...new Set([...own.keys(), ...ROLES.keys()])];
  throw new InputError(
    `There is no role "${name}". Did you mean ${closest(name, known)}? The roles are ${known.join(', ')}.`,
  );
}
