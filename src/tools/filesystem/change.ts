import { holdsSecrets } from '../../config/secrets.js';
import { InputError } from '../../runtime/errors.js';
import { SEAL } from '../../runtime/secrets.js';
import { REDACTED } from '../../runtime/text.js';
import type { FileChange } from '../../solidx/changeset/types.js';
import { locate } from './locate.js';
import { readText } from './read.js';

export interface Edit {
  path: string;
  find?: string | undefined;
  content?: string | undefined;
  delete?: boolean | undefined;
}

/** By path. */
export type Files = Map<string, FileChange>;

/** Makes one edit in `files`, on top of those already there, and returns the file. The disk is only read. */
export async function applyEdit(root: string, files: Files, edit: Edit): Promise<FileChange> {
  const target = locate(root, edit.path);
  const { path } = target;
  refuseUnwritable(path, edit.content ?? '');
  const known = files.get(path);
  const before = known ? known.before : await readText(target);
  const file = { path, before, after: edited(path, known ? known.after : before, edit) };
  files.set(path, file);
  return file;
}

function edited(path: string, text: string | null, { find, content, delete: remove }: Edit): string | null {
  if (text === null && (remove || find)) throw new InputError(`There is no ${path}.`);
  if (remove && (find || content)) throw new InputError(`To delete ${path}, give no "find" or "content".`);
  if (remove) return null;
  if (content === undefined) throw new InputError(`The edit of ${path} needs "content".`);
  if (text === null) return content;
  if (!find) return (/^\uFEFF/.exec(text)?.[0] ?? '') + inStyleOf(text, content.replace(/^\uFEFF/, ''));

  const pieces = text.split(text.includes(find) ? find : inStyleOf(text, find));
  if (pieces.length === 1)
    throw new InputError(`${path} does not contain ${excerpt(find)}. Read it, and copy the text exactly.`);
  if (pieces.length > 2) {
    throw new InputError(
      `${path} contains ${excerpt(find)} ${pieces.length - 1} times. Include more of what surrounds it.`,
    );
  }
  return pieces.join(inStyleOf(text, content));
}

function refuseUnwritable(path: string, incoming: string): void {
  if (holdsSecrets(path)) throw new InputError(`${path} holds secrets. Tell the user what to put there.`);
  if (/(^|\/)node_modules\//i.test(path)) throw new InputError(`${path} belongs to an installed package.`);
  if (/^solid-api\/.*-metadata\.json$/i.test(path)) {
    throw new InputError(
      `${path} is metadata. Change it with solid_apply, which keeps the code and the data in step.`,
    );
  }
  if (/^solid-api\/dist\//i.test(path)) throw new InputError(`${path} is compiled. Edit its source in src.`);
  if (incoming.includes(REDACTED) || incoming.includes(SEAL)) {
    throw new InputError(
      `${REDACTED} stands for a secret, and writing it would destroy that. Edit around it.`,
    );
  }
}

/** A model writes bare line feeds whatever the file uses. */
function inStyleOf(file: string, text: string): string {
  return file.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text;
}

function excerpt(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
