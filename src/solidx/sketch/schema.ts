import * as z from 'zod';

const text = z.string();
const yes = z.literal(true).optional();
const rules = { required: yes, unique: yes };
const choices = { values: z.array(text).min(1), many: yes, required: yes, default: text.optional() };

const field = z.union([
  z.object({
    type: z.enum(['shortText', 'email', 'longText', 'date', 'datetime', 'image', 'file']),
    ...rules,
  }),
  z.object({ type: z.enum(['integer', 'decimal']), ...rules, default: z.number().optional() }),
  z.object({ type: z.literal('boolean'), default: z.boolean().optional() }),
  z.object({ type: z.enum(['enum', 'shortText']), ...choices }),
  z.object({ type: z.literal('relation'), to: text, many: yes, required: yes }),
  z.object({ renamedFrom: text }),
  z.object({ remove: z.literal(true) }),
]);

/** The part of a blueprint that a small model is offered. Fields are a map, which takes fewer tokens. */
export function sketchSchema(maxProperties?: number): z.ZodType {
  const model = z.union([
    z.object({ name: text, fields: z.record(text, field).meta({ minProperties: 1, maxProperties }) }),
    z.object({ name: text, remove: z.literal(true) }),
  ]);
  return z.object({ module: text, models: z.array(model).min(1), start: z.literal(false).optional() });
}
