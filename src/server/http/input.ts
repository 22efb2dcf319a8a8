import * as z from 'zod';
import { DEEPEST_JSON, nestsTooDeep } from '../../runtime/json-depth.js';
import { Refusal } from './refusal.js';

export function refuseIfDeep(json: string): void {
  if (nestsTooDeep(json))
    throw new Refusal(422, `That nests more than ${DEEPEST_JSON} levels deep. Flatten it.`);
}

export function parsedJson(text: string): unknown {
  refuseIfDeep(text);
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal(422, 'That is not JSON.');
  }
}

export function parsed<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (!result.success) throw new Refusal(422, z.prettifyError(result.error));
  return result.data;
}
