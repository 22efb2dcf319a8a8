import { isTrusted } from '../../config/trust.js';
import { messageOf } from '../../runtime/errors.js';
import { instructionFiles } from './files.js';
import { quoted, readGuidance } from './text.js';

/** For all of a project's AGENTS.md files together, in characters. */
export const INSTRUCTIONS_LIMIT = 16_000;

/** The project's trusted AGENTS.md files, outermost first. What is past the limit is named, for the model to read. */
export async function projectInstructions(root: string): Promise<string[]> {
  const parts: string[] = [];
  let room = INSTRUCTIONS_LIMIT;
  for (const path of instructionFiles(root).filter((file) => isTrusted(root, file))) {
    try {
      const text = (await readGuidance(root, path)).trim();
      const shown = text.slice(0, room).toWellFormed();
      room -= shown.length;
      const rest = `\n[Cut at ${INSTRUCTIONS_LIMIT} characters in all. Read on from line ${shown.split('\n').length}.]`;
      if (text) parts.push(quoted(path, shown.length < text.length ? shown + rest : text));
    } catch (error) {
      parts.push(quoted(path, `[Skipped: ${messageOf(error)}]`));
    }
  }
  return parts;
}
