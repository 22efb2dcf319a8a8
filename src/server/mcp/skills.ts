import type { GetPromptResult, Prompt, Resource } from '@modelcontextprotocol/server';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { moduleNames, projectAt } from '../../solidx/project.js';
import type { Skill } from '../../tools/skills/catalog.js';
import type { Caller } from './caller.js';
import { SKILL_TOOL } from './catalog.js';

export const SKILL_URI = 'solidx://skills/';
export const SKILL_TYPE = 'text/markdown';
export const INDEX = 'index';

const MOST_COMPLETIONS = 100;

/** The skills in the home folder are no part of the project, so a stranger does not get them. */
export async function skillsOf({ trusted }: Caller, folder: string): Promise<Skill[]> {
  const skills = await (await import('../../tools/skills/tool.js')).skillsFor(folder);
  return skills.filter(({ origin }) => trusted || origin !== 'user');
}

export function skillIndex(skills: Skill[]): string {
  return skills.map(({ name, description }) => `- ${name}: ${description}`).join('\n');
}

export function skillResources(skills: Skill[]): Resource[] {
  return [{ name: INDEX, description: 'What each skill covers.' }, ...skills].map(
    ({ name, description }) => ({ uri: SKILL_URI + name, name, description, mimeType: SKILL_TYPE }),
  );
}

/** Under solidx-agent's names. `{word}` is an argument. */
const PROMPTS = [
  {
    name: 'solidx_build',
    description: 'Build or change something in the SolidX project.',
    text: 'Read the project with get_metadata, make this change with one solid_apply, and start it with solid_up:\n\n{task}',
  },
  {
    name: 'solidx_inspect',
    description: 'Describe a module, and find its faults.',
    text: 'Read the module {module_name} with get_metadata and run solid_check. Describe its models, how they relate, and any faults. Change nothing.',
  },
  {
    name: 'use_skill',
    description: 'Do a task as a skill says.',
    text: `Read the skill {skill_name} with ${SKILL_TOOL}, and follow it for this task:\n\n{task}`,
  },
];
const ARGUMENT = /\{(\w+)\}/g;

export function promptList(): Prompt[] {
  return PROMPTS.map(({ name, description, text }) => ({
    name,
    description,
    arguments: [...text.matchAll(ARGUMENT)].map(([, word = '']) => ({ name: word, required: true })),
  }));
}

export function promptNamed(name: string, args: Record<string, string> = {}): GetPromptResult {
  const refuse = (message: string): never => {
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  };
  const prompt = PROMPTS.find((each) => each.name === name) ?? refuse(`There is no prompt "${name}".`);
  const text = prompt.text.replace(ARGUMENT, (_, word: string) => args[word] ?? refuse(`Give ${word}.`));
  return { messages: [{ role: 'user', content: { type: 'text', text } }] };
}

/** For an argument of a prompt, or the name in a skill's address. */
export async function completions(
  { name, value }: { name: string; value: string },
  caller: Caller,
  folder: string,
): Promise<string[]> {
  const project = name === 'module_name' && projectAt(folder);
  const skills = ['name', 'skill_name'].includes(name) ? await skillsOf(caller, folder) : [];
  const names = project ? moduleNames(project) : skills.map((skill) => skill.name);
  return names.filter((each) => each.startsWith(value)).slice(0, MOST_COMPLETIONS);
}
