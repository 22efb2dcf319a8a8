import { Ajv, type ErrorObject, type Options } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { attempt, get, isError } from 'lodash-es';
import { isData } from '../config/variables.js';
import { DEEPEST_JSON, valueNestsTooDeep } from '../runtime/json-depth.js';

type Schema = Record<string, unknown>;

export interface ArgumentSchema {
  schema: Schema;
  /** What is wrong with the arguments. */
  faultsOf(args: unknown): string[];
}

const LARGEST_SCHEMA = 100_000;
const MOST_FAULTS = 20;

// Servers write patterns for other engines, with escapes such as "\_" that the Unicode flag forbids.
const regExp = Object.assign((pattern: string) => new RegExp(pattern, /\\[pP]\{/.test(pattern) ? 'u' : ''), {
  code: 'regExp',
});
const OPTIONS: Options = {
  strict: false,
  allErrors: true,
  logger: false,
  validateFormats: false,
  code: { regExp, optimize: false },
};
const current = { Compiler: Ajv2020, meta: new Ajv2020(OPTIONS) };
const older = { Compiler: Ajv, meta: new Ajv(OPTIONS) };

/** Throws, with the reason, for a schema that a provider would refuse or that arguments cannot be checked against. */
export function readSchema(given: unknown): ArgumentSchema {
  if (!isData(given) || (given.type ?? 'object') !== 'object')
    throw new Error('it does not describe an object');
  if (valueNestsTooDeep(given)) throw new Error(`it is nested over ${DEEPEST_JSON} levels deep`);
  const { $schema, $id, $async, ...rest } = given;
  const schema = { ...rest, type: 'object' };
  if (JSON.stringify(schema).length > LARGEST_SCHEMA)
    throw new Error(`it is over ${LARGEST_SCHEMA} characters`);

  // Many schemas are older than they say.
  const drafts = String($schema).includes('draft-0') ? [older] : [current, older];
  const draft = drafts.find(({ meta }) => meta.validateSchema(schema));
  if (!draft) throw new Error(older.meta.errorsText(older.meta.errors?.slice(0, 1), { dataVar: '#' }));

  const faultsOf = (args: unknown): string[] => {
    // A compiler remembers ids, which servers may share. It refuses the oldest drafts' `id`.
    const compiler = new draft.Compiler({ ...OPTIONS, meta: false, validateSchema: false });
    const validate = compiler.removeKeyword('id').compile(schema);
    return validate(args) ? [] : (validate.errors ?? []).slice(0, MOST_FAULTS).map(describeFault);
  };
  // Compiling is slow, so it waits for a call, unless it may fail.
  if (mayNotCompile(schema, schema)) faultsOf({});
  return { schema, faultsOf };
}

/** Looks for what only compiling would refuse. A false alarm, as from an example's value, costs only time. */
function mayNotCompile(part: unknown, root: Schema): boolean {
  if (!isData(part)) return Array.isArray(part) && part.some((item) => mayNotCompile(item, root));
  const { $id, $ref, nullable, type, pattern, patternProperties } = part;
  return (
    $id !== undefined ||
    ($ref !== undefined && !isPlainReference($ref, root)) ||
    (nullable !== undefined && !(nullable === true && type)) ||
    [pattern, ...Object.keys(patternProperties ?? {})].some(isBrokenPattern) ||
    Object.values(part).some((inner) => mayNotCompile(inner, root))
  );
}

/** To one of the schema's own definitions, which is not itself a reference. */
function isPlainReference(reference: unknown, root: Schema): boolean {
  const [, ...path] = /^#\/(\$defs|definitions)\/([\w.-]+)$/.exec(String(reference)) ?? [];
  const target = get(root, path);
  return isData(target) && !target.$ref;
}

function isBrokenPattern(pattern: unknown): boolean {
  return typeof pattern === 'string' && isError(attempt(regExp, pattern));
}

function describeFault({ instancePath, message, params }: ErrorObject): string {
  const detail = params.additionalProperty ?? params.allowedValues ?? params.allowedValue;
  return `${instancePath || 'The arguments'} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`;
}
