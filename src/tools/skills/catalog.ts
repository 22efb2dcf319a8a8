import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { packagePath } from '../../config/paths.js';
import { digestAt, trustedIn } from '../../config/trust.js';
import { YamlText } from '../../config/yaml.js';
import { InputError, messageOf } from '../../runtime/errors.js';
import { locate } from '../filesystem/locate.js';
import { SKILLS_FOLDER, skillFiles } from './files.js';
import { readGuidance } from './text.js';

const FRONT_MATTER = /^---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)/s;
const frontMatter = z.object({
  name: z
    .string('it has no name')
    .max(64, 'its name is over 64 characters')
    .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, 'its name must be lower-case letters, digits and single hyphens'),
  description: z
    .string('it has no description')
    .trim()
    .min(1, 'it has no description')
    .max(1024, 'its description is over 1,024 characters'),
});

export type Origin = 'built-in' | 'user' | 'project';

export interface Skill {
  /** What it is loaded by. */
  name: string;
  description: string;
  body: string;
  origin: Origin;
  /** With every link followed. */
  folder: string;
}

export interface Catalog {
  skills: Skill[];
  /** Each skill that was skipped, with the cause. */
  faults: string[];
}

/** Ours, the user's and the project's trusted ones. The project's replaces the user's of the same name, but none replaces ours. */
export async function findSkills(home: string, root: string | undefined): Promise<Catalog> {
  const places: [Origin, string][] = [
    ['built-in', packagePath('prompts', 'skills')],
    ['user', join(home, SKILLS_FOLDER)],
  ];
  if (root) places.push(['project', join(root, SKILLS_FOLDER)]);

  const skills = new Map<string, Skill>();
  const faults: string[] = [];
  for (const [origin, place] of places) {
    for (const folder of skillFolders(place, faults)) {
      if (origin === 'project' && root && !isSkillTrusted(root, folder)) continue;
      const path = join(place, folder);
      try {
        // People link their own skills in from anywhere; a project's links must stay inside it.
        const real = origin === 'project' && root ? locate(root, path).absolute : realpathSync(path);
        const skill = { ...(await readSkill(real, folder)), origin, folder: real };
        if (skills.get(skill.name)?.origin === 'built-in') skill.name = `${origin}:${skill.name}`;
        skills.set(skill.name, skill);
      } catch (error) {
        faults.push(`${path}: ${messageOf(error).split('\n')[0]}`);
      }
    }
  }
  return { skills: [...skills.values()], faults };
}

/** An edit of any of its files counts, since a skill may tell an agent to run one. */
function isSkillTrusted(root: string, folder: string): boolean {
  const trusted = trustedIn(root);
  const isKnown = (path: string): boolean => trusted[path] === digestAt(root, path);
  return `${SKILLS_FOLDER}/${folder}/SKILL.md` in trusted && skillFiles(root, folder).every(isKnown);
}

function skillFolders(place: string, faults: string[]): string[] {
  try {
    const names = existsSync(place) ? readdirSync(place) : [];
    return names.filter((name) => existsSync(join(place, name, 'SKILL.md'))).sort();
  } catch (error) {
    faults.push(`${place}: ${messageOf(error)}`);
    return [];
  }
}

async function readSkill(path: string, folder: string): Promise<Omit<Skill, 'origin' | 'folder'>> {
  const text = await readGuidance(path, 'SKILL.md');
  const head = FRONT_MATTER.exec(text);
  if (!head) throw new InputError('SKILL.md must begin with a name and a description between --- lines');
  const parsed = frontMatter.safeParse(new YamlText(head[1] ?? '', { schema: 'failsafe' }).data());
  if (!parsed.success) throw new InputError(parsed.error.issues.map(({ message }) => message).join('; '));
  if (parsed.data.name !== folder) throw new InputError(`its name, ${parsed.data.name}, is not its folder's`);
  return { ...parsed.data, body: text.slice(head[0].length).trim() };
}
