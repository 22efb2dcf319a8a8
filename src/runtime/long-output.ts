import * as z from 'zod';
import { InputError } from './errors.js';
import type { Journal } from './journal.js';
import { defineTool } from './tool.js';

/** The most that one result adds to a model's context, in characters. */
export const RESULT_LIMIT = 16_000;
const NOTE_ROOM = 200;
const HEAD_SHARE = 0.6;
const PIECE = 15_000;
/** For a small window. Each divides a blob evenly, and follows the id after a colon. */
const SMALL_PIECES = [7500, 3000, 1500, 500];
// Stored in parts, so that reading one piece of a huge output does not load all of it.
const BLOB = PIECE * 20;

/** The text itself if it is short; else its start and end, with the whole stored beside the journal. */
export async function fitOutput(
  journal: Journal,
  id: string,
  text: string,
  limit = RESULT_LIMIT,
): Promise<string> {
  if (text.length <= limit) return text;
  await storeOutput(journal, id, text);
  const kept = limit - NOTE_ROOM;
  const head = Math.floor(kept * HEAD_SHARE);
  const cut = text.length - kept;
  const note = `[Output cut: ${cut} of ${text.length} characters are left out here. ${pieceNote(id, text.length)}]`;
  return `${text.slice(0, head)}\n\n${note}\n\n${text.slice(head - kept)}`.toWellFormed();
}

export async function storeOutput(journal: Journal, id: string, text: string): Promise<void> {
  for (let start = 0; start < text.length; start += BLOB) {
    await journal.putBlob(blobKey(id, start / BLOB), text.slice(start, start + BLOB));
  }
}

/** Tells a model how to read a stored output, in pieces of at most `room` characters if that can be. */
export function pieceNote(id: string, length: number, room = PIECE): string {
  const size = [PIECE, ...SMALL_PIECES].reduce((larger, next) => (larger <= room ? larger : next));
  const name = size === PIECE ? id : `${id}:${size}`;
  return `read_output has it all, as id "${name}", in pieces 1 to ${Math.ceil(length / size)}.`;
}

export const readOutputTool = defineTool({
  name: 'read_output',
  description: 'Read one piece of a result that was cut.',
  schema: z.object({ id: z.string(), piece: z.number().int().min(1) }),
  concurrent: true,
  prepare: (args) => ({
    preview: { title: `Read piece ${args.piece} of a long output`, risk: 'read' },
    data: args,
  }),
  async execute({ id, piece }, { turn }) {
    const small = SMALL_PIECES.find((length) => id.endsWith(`:${length}`));
    const [name, size] = small ? [id.slice(0, id.lastIndexOf(':')), small] : [id, PIECE];
    const start = (piece - 1) * size;
    const blob = await turn.journal.getBlob(blobKey(name, Math.floor(start / BLOB)));
    const text = blob?.slice(start % BLOB, (start % BLOB) + size);
    if (!text)
      throw new InputError(`Output "${id}" has no piece ${piece}. The note in the cut result gives both.`);
    return text.toWellFormed();
  },
});

function blobKey(id: string, part: number): string {
  return `${id}/output/${part}`;
}
