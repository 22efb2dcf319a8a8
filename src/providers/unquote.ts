import { isData } from '../config/variables.js';
import type { Json, ToolSpec } from '../runtime/model.js';
import { type Call, parseArguments } from './adapter.js';
import { type Shape, shapeOf } from './grammar.js';

/** Reads the JSON in arguments that came as strings where the schema allows no string. */
export function unquoted(call: Call, tools: readonly ToolSpec[]): Call {
  const tool = tools.find(({ name }) => name === call.name);
  return tool ? { ...call, args: unquote(call.args, shapeOf(tool.parameters)) } : call;
}

function unquote(given: Json, shape: Shape): Json {
  const quoted = typeof given === 'string' && given.trim() !== '' && !allowsText(shape);
  const parsed = quoted ? parseArguments(given) : given;
  const value = typeof parsed === 'string' ? given : parsed;
  const { items, properties } = shape;
  if (Array.isArray(value)) return items ? value.map((each) => unquote(each, items)) : value;
  if (!isData(value) || !properties) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, unquote(each as Json, properties[key] ?? {})]),
  );
}

function allowsText(shape: Shape): boolean {
  if (shape.enum) return shape.enum.some((value) => typeof value === 'string');
  return shape.anyOf?.some(allowsText) ?? (shape.type ?? 'string') === 'string';
}
