import { hash } from 'node:crypto';
import { InputError, messageOf } from '../../runtime/errors.js';
import { getSealed, putSealed } from '../../runtime/secrets.js';
import type { ToolContext } from '../../runtime/tool.js';
import type { FileChange } from '../../solidx/changeset/types.js';
import { applyEdit, type Edit, type Files } from './change.js';

const DRAFT_VERSION = 1;

/** A change that does not compile yet. It belongs to one run, and exists only beside the journal. */
export interface Draft {
  /** Kept as edits, so that they still apply after solid_apply has changed the same files. */
  edits: DraftEdit[];
  /** The replies of the model that left it broken. Calls of one reply are one attempt. */
  attempts: number[];
}

/** `base` is set where the edit replaces a whole file, and tells what that file was. */
type DraftEdit = Edit & { base?: string };

/** A call may be prepared twice, and must find the same draft both times. */
interface Stored {
  version: number;
  callId: string;
  found: Draft;
  left: Draft;
}

export const NO_DRAFT: Draft = { edits: [], attempts: [] };

export async function loadDraft(context: ToolContext): Promise<Draft> {
  const stored = await getSealed<Stored>(context.turn, keyOf(context));
  if (stored?.version !== DRAFT_VERSION) return NO_DRAFT;
  return stored.callId === context.call.call.id ? stored.found : stored.left;
}

export async function saveDraft(context: ToolContext, found: Draft, left: Draft): Promise<void> {
  const stored: Stored = { version: DRAFT_VERSION, callId: context.call.call.id, found, left };
  await putSealed(context.turn, keyOf(context), stored);
}

export function draftEdit(edit: Edit, file: FileChange): DraftEdit {
  return edit.find ? edit : { ...edit, base: baseOf(file) };
}

/** The draft's files, over the project as it is now. A draft that no longer fits is dropped. */
export async function draftFiles(root: string, draft: Draft, context: ToolContext): Promise<Files> {
  const files: Files = new Map();
  try {
    for (const edit of draft.edits) {
      const file = await applyEdit(root, files, edit);
      if (edit.base && edit.base !== baseOf(file)) throw new InputError(`${file.path} has changed.`);
    }
    return files;
  } catch (error) {
    await saveDraft(context, draft, NO_DRAFT);
    throw new InputError(
      `Your draft no longer fits the project, and was dropped: ${messageOf(error)} Send the whole change again.`,
    );
  }
}

function baseOf({ before }: FileChange): string {
  return hash('sha1', JSON.stringify(before));
}

function keyOf({ call }: ToolContext): string {
  return `${call.run.id}/draft`;
}
