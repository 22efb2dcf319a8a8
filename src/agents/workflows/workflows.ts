import { closest } from 'fastest-levenshtein';
import { readConfigFile } from '../../config/files.js';
import { isTrusted } from '../../config/trust.js';
import { InputError, messageOf } from '../../runtime/errors.js';
import type { DirectCall } from '../../runtime/events.js';
import { MESSAGE_LIMIT } from '../../runtime/session.js';
import { readChain, stepsOf } from './chain.js';
import { type Place, type WorkflowFile, workflowFiles, YAML_ENDING } from './files.js';
import { parseWorkflow, type Workflow } from './parse.js';
import { builtInRole, ROLES } from './roles.js';

export type Listed = WorkflowFile & ({ description: string; chain: string } | { problem: string });

/** One that cannot be run is listed with the reason. */
export function listWorkflows(place: Place): Listed[] {
  return workflowFiles(place).map((found) => {
    try {
      const { description, chain } = load(found, place) ?? untrusted(found);
      return { ...found, description, chain };
    } catch (error) {
      return { ...found, problem: messageOf(error) };
    }
  });
}

/** Reads what follows `/run`: a saved workflow's name, a file or a chain, and then the input. */
export function findWorkflow(line: string, place: Place): { workflow: Workflow; input: string } {
  const [, word = '', after = ''] = /^\s*(\S*?):?(?:\s+(.*))?$/s.exec(line) ?? [];
  const alone = !after.startsWith('>>');
  const saved = alone ? savedWorkflow(word, place) : undefined;
  if (saved) return { workflow: saved, input: after.trim() };

  const { stages, rest } = readChain(line);
  const [only, second] = stages.flat();
  if (only && !second && !builtInRole(only)) {
    const meant = closest(only, [...workflowFiles(place).map(({ name }) => name), ...ROLES.keys()]);
    throw new InputError(`There is no workflow or role "${only}". Did you mean ${meant}?`);
  }
  const chain = stages.map((names) => (names.length > 1 ? `[${names.join(', ')}]` : names[0])).join(' >> ');
  return { workflow: { description: '', chain, steps: stepsOf(stages) }, input: rest };
}

/** A workflow is a plan that the user made, so no planner is called. Its agents' calls are judged as usual. */
export function workflowCall({ steps, description, chain }: Workflow, input: string): Omit<DirectCall, 'id'> {
  const request = input || description;
  if (!request) throw new InputError(`Say what it is to work on, after "${chain}".`);
  if (request.length > MESSAGE_LIMIT)
    throw new InputError(`The input is over ${MESSAGE_LIMIT} characters. Save it as a file and name that.`);
  const args = {
    steps: steps.map(({ id, agent, task, needs }) => ({ id, agent, task, needs })),
    workflow: { request, prompts: steps.map(({ prompt = '' }) => prompt) },
  };
  return { name: 'plan', args, consented: true };
}

/** A file that the user names needs no other trust. */
export function workflowAt(file: string): Workflow {
  return parseWorkflow(textOf(file), file);
}

/** A project's file that is not trusted never takes the place of the user's own, or of a role. */
function savedWorkflow(word: string, place: Place): Workflow | undefined {
  if (YAML_ENDING.test(word)) return workflowAt(word);
  const name = word.toLowerCase();
  const files = workflowFiles(place).filter((found) => found.name === name);
  for (const found of files) {
    const workflow = load(found, place);
    if (workflow) return workflow;
  }
  return files[0] && !builtInRole(name) ? untrusted(files[0]) : undefined;
}

function load({ file, inProject }: WorkflowFile, { folder, env }: Place): Workflow | undefined {
  const content = textOf(file);
  return !inProject || isTrusted(folder, file, { content, env }) ? parseWorkflow(content, file) : undefined;
}

function textOf(file: string): string {
  const text = readConfigFile(file);
  if (text === undefined) throw new InputError(`There is no file ${file}.`);
  return text;
}

function untrusted({ file }: WorkflowFile): never {
  throw new InputError(`${file} is not trusted as it is now. Review it with "armature trust".`);
}
