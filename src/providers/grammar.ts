import { isData } from '../config/variables.js';
import type { Json } from '../runtime/model.js';
import { simpleSchema } from './tool-schema.js';

/** The part of JSON Schema that every server can hold a reply to. `{}` is any value. */
export interface Shape {
  type?: string;
  description?: string;
  enum?: Json[];
  anyOf?: Shape[];
  items?: Shape;
  minItems?: 1;
  /** Absent on an object that may hold anything. */
  properties?: Record<string, Shape>;
  required?: string[];
  /** With no `properties`, what each of the object's keys holds. */
  additionalProperties?: true | Shape;
  minProperties?: 1;
  maxProperties?: number;
}

type Schema = Record<string, unknown>;

const BASICS = String.raw`string ::= "\"" ([^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,15})
number ::= integer ("." [0-9]{1,16})?
boolean ::= "true" | "false"
null ::= "null"
pair ::= string ":" gap value
object ::= "{" (pair (comma pair)*)? "}"
array ::= "[" (value (comma value)*)? "]"
value ::= string | number | boolean | null | object | array
comma ::= "," gap
gap ::= " "?`;
/** A grammar spells a count out, so a higher one is left to validation. */
const MOST_COUNTED = 50;
const SIMPLE_TYPES = ['string', 'integer', 'number', 'boolean', 'null', 'object'];

/**
 * Patterns and bounds are left to validation, since servers refuse some and grow huge grammars from others.
 * An object that says nothing of other keys takes them only if `open`.
 */
export function shapeOf(schema: Schema, open = false): Shape {
  return reduce(simpleSchema(schema), open);
}

function reduce(schema: Schema, open: boolean): Shape {
  const inner = (each: unknown): Shape => reduce(isData(each) ? each : {}, open);
  const { type, description, anyOf, items, properties, required, additionalProperties, minItems } = schema;
  const note = typeof description === 'string' ? { description } : {};
  if (Array.isArray(schema.enum) && schema.enum.length > 0) return { ...note, enum: schema.enum };
  if (Array.isArray(type))
    return { ...note, anyOf: type.map((each) => inner({ ...schema, type: each, description: undefined })) };
  if (isData(properties) && (type ?? 'object') === 'object') {
    const entries = Object.entries(properties).map(([key, each]) => [key, inner(each)]);
    return {
      ...note,
      type: 'object',
      properties: Object.fromEntries(entries),
      required: Array.isArray(required) ? required.filter((key) => key in properties) : [],
      ...(Boolean(additionalProperties ?? open) && { additionalProperties: true }),
    };
  }
  if (type === 'object' && isData(additionalProperties) && Object.keys(additionalProperties).length > 0) {
    const least = schema.minProperties ? { minProperties: 1 as const } : {};
    const { maxProperties } = schema;
    const most =
      typeof maxProperties === 'number' && maxProperties > 0 && maxProperties <= MOST_COUNTED
        ? { maxProperties }
        : {};
    return { ...note, type, additionalProperties: inner(additionalProperties), ...least, ...most };
  }
  if (Array.isArray(anyOf) && anyOf.length > 0) return { ...note, anyOf: anyOf.map(inner) };
  if (type === 'array')
    return { ...note, type, items: inner(items), ...(Boolean(minItems) && { minItems: 1 }) };
  return SIMPLE_TYPES.includes(type as string) ? { ...note, type: type as string } : note;
}

/**
 * A GBNF grammar, as llama.cpp reads them, for JSON of this shape on one line. Keys come in the shape's order.
 * node-llama-cpp's own converter would make every optional key required.
 */
export function grammarOf(root: Shape): string {
  const names = new Map<string, string>();
  const rule = (body: string): string => {
    if (!names.has(body)) names.set(body, `r${names.size}`);
    return names.get(body) as string;
  };

  function ruleFor(shape: Shape): string {
    if (shape.enum) return rule(shape.enum.map(literal).join(' | '));
    if (shape.anyOf) return rule(shape.anyOf.map(ruleFor).join(' | '));
    if (shape.properties) return rule(`"{" ${members(shape)} "}"`);
    if (typeof shape.additionalProperties === 'object') {
      const pair = `string ":" gap ${ruleFor(shape.additionalProperties)}`;
      const times = shape.maxProperties ? `{0,${shape.maxProperties - 1}}` : '*';
      return rule(`"{" (${pair} (comma ${pair})${times})${shape.minProperties ? '' : '?'} "}"`);
    }
    if (shape.type !== 'array') return shape.type ?? 'value';
    const item = ruleFor(shape.items ?? {});
    return rule(`"[" (${item} (comma ${item})*)${shape.minItems ? '' : '?'} "]"`);
  }

  // Built from the last key back: `rest` is what may follow a key, and `first` what may open the object.
  function members({ properties = {}, required = [], additionalProperties }: Shape): string {
    let rest = additionalProperties ? '(comma pair)*' : '';
    let first = additionalProperties ? [`pair ${rest}`] : [];
    for (const [key, shape] of Object.entries(properties).reverse()) {
      const pair = `${literal(key)} ":" gap ${ruleFor(shape)}`;
      const needed = required.includes(key);
      first = [`${pair} ${rest}`, ...(needed ? [] : first)];
      rest = rule(`(comma ${pair})${needed ? '' : '?'} ${rest}`);
    }
    return first.length === 0 ? '' : `(${first.join(' | ')})${required.length > 0 ? '' : '?'}`;
  }

  const start = ruleFor(root);
  return [`root ::= ${start}`, ...[...names].map(([body, name]) => `${name} ::= ${body}`), BASICS, ''].join(
    '\n',
  );
}

function literal(value: Json): string {
  return JSON.stringify(JSON.stringify(value));
}
