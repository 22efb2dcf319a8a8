import { holdsSecrets } from '../../config/secrets.js';
import { InputError } from '../../runtime/errors.js';
import { locate } from '../filesystem/locate.js';
import { readText } from '../filesystem/read.js';

/** A file inside `folder`, without its BOM and with bare line feeds. */
export async function readGuidance(folder: string, file: string): Promise<string> {
  const target = locate(folder, file);
  if (holdsSecrets(target.path)) throw new InputError(`${file} leads to a file of secrets.`);
  const text = await readText(target);
  if (text === null) throw new InputError(`There is no ${file}.`);
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

/** Marks text that is not ours, in a way that the text cannot undo. */
export function quoted(source: string, text: string): string {
  const inert = (part: string): string => part.replace(/<(?=\s*\/?\s*guidance)/gi, '&lt;');
  return `<guidance from=${inert(JSON.stringify(source))}>\n${inert(text.trim())}\n</guidance>`;
}
