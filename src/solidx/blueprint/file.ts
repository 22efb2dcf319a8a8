import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { type Document, visit } from 'yaml';
import { YamlError, YamlText } from '../../config/yaml.js';
import { InputError, messageOf } from '../../runtime/errors.js';
import { faultsError } from '../faults.js';
import { isRecord } from '../metadata/types.js';
import { type Blueprint, blueprintSchema } from './schema.js';

const MOST_BYTES = 2_000_000;

/** Reads a blueprint in YAML or JSON. */
export async function readBlueprint(path: string): Promise<Blueprint> {
  return parseBlueprint(path, await readText(path));
}

/** `path` names the text in faults. With `module`, the text need not name one. */
export function parseBlueprint(path: string, source: string, module?: string): Blueprint {
  const { yaml, value } = readYaml(path, source);
  const result = blueprintSchema.safeParse(module && isRecord(value) ? { module, ...value } : value);
  if (result.success) return result.data;
  throw faultsError(
    path,
    result.error.issues.map((issue) => {
      const keys =
        issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
      const place = [`line ${yaml.lineOf(keys)}`, issue.path.join('.')].filter(Boolean).join(', ');
      return { place, message: issue.message };
    }),
  );
}

async function readText(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: MOST_BYTES })).catch((error: unknown) => {
    throw new InputError(
      `Cannot read the blueprint ${path} (${messageOf(error)}). Name a YAML or JSON file.`,
    );
  });
  if (bytes.length > MOST_BYTES) {
    throw new InputError(`${path} is over the limit of 2 MB for a blueprint. Split it into several.`);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${path} is not UTF-8 text. Save it as UTF-8 and try again.`);
  }
}

function readYaml(path: string, source: string): { yaml: YamlText; value: unknown } {
  try {
    // Scalars stay as typed, so that 007 and 1.10 survive; the schema converts the ones that it needs to.
    const yaml = new YamlText(source, { schema: 'failsafe', customTags: ['null'] });
    if (!yaml.document.contents)
      throw new InputError(`${path} is empty. A blueprint starts with "module: NAME".`);
    typeScalars(yaml.document);
    return { yaml, value: yaml.data() };
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw faultsError(
      path,
      error.faults.map(({ line, message }) => ({ place: `line ${line}`, message })),
    );
  }
}

/** Patches and settings are free-form, so a bare number or flag gets its type wherever that loses nothing. */
function typeScalars(document: Document): void {
  visit(document, {
    Scalar(key, node) {
      if (key === 'key' || node.type !== 'PLAIN' || typeof node.value !== 'string') return;
      const typed = [true, false, Number(node.value)].find((each) => JSON.stringify(each) === node.value);
      if (typed !== undefined) node.value = typed;
    },
  });
}
