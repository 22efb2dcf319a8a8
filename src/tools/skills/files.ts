import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { NOT_SEARCHED } from '../filesystem/locate.js';

export const SKILLS_FOLDER = '.agents/skills';
const MAX_DEPTH = 4;
const DEEPEST_FILE = 16;
/** Using a skill leaves these behind, which must not withdraw the trust in it. */
const LEFT_BEHIND = new Set(['node_modules', '__pycache__', '.git', '.DS_Store']);

/** The project's AGENTS.md files, outermost first. */
export function instructionFiles(root: string): string[] {
  const enters = (name: string): boolean => !name.startsWith('.') && !NOT_SEARCHED.has(name);
  return walk(root, '.', MAX_DEPTH, enters, (name) => name.toLowerCase() === 'agents.md');
}

/** Every file of the project's skills, or of one. */
export function skillFiles(root: string, name?: string): string[] {
  const folders = name === undefined ? entriesOf(root, SKILLS_FOLDER).map((entry) => entry.name) : [name];
  return folders
    .map((folder) => posix.join(SKILLS_FOLDER, folder))
    .filter((folder) => existsSync(join(root, folder, 'SKILL.md')))
    .flatMap((folder) => filesUnder(root, folder));
}

export function filesUnder(root: string, folder: string): string[] {
  const counts = (name: string): boolean => !LEFT_BEHIND.has(name);
  return walk(root, folder, DEEPEST_FILE, counts, counts);
}

/** Whether a model reads this file as guidance once it is trusted. */
export function isGuidance(path: string): boolean {
  return path.startsWith(`${SKILLS_FOLDER}/`) || posix.basename(path).toLowerCase() === 'agents.md';
}

type ByName = (name: string) => boolean;

/** Level by level. A link is listed as a file, and not followed. */
function walk(root: string, start: string, depth: number, enters: ByName, lists: ByName): string[] {
  const found: string[] = [];
  let folders = [start];
  for (let level = 0; level <= depth; level++) {
    const inner: string[] = [];
    for (const folder of folders) {
      for (const entry of entriesOf(root, folder)) {
        const [wanted, list] = entry.isDirectory() ? [enters, inner] : [lists, found];
        if (wanted(entry.name)) list.push(posix.join(folder, entry.name));
      }
    }
    folders = inner;
  }
  return found;
}

function entriesOf(root: string, folder: string): Dirent[] {
  try {
    return readdirSync(join(root, folder), { withFileTypes: true });
  } catch {
    return [];
  }
}
