import * as z from 'zod';
import { Refusal } from './refusal.js';

export function parsedJson(text: string): unknown {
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
