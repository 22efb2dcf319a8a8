import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError, messageOf } from '../../runtime/errors.js';

/** For a JSON file, and for the header of a safetensors file. */
const LARGEST_JSON_MB = 100;
const MOST_TOKENS = 2_000_000;
export const WIDTHS = { BF16: 2, F16: 2, F32: 4 };

export const tokenId = z.int().nonnegative().max(MOST_TOKENS);
const configSchema = z.object({
  model_type: z.literal('llama'),
  hidden_size: z.int(),
  intermediate_size: z.int(),
  num_hidden_layers: z.int(),
  num_attention_heads: z.int(),
  num_key_value_heads: z.int().nullish(),
  head_dim: z.int().nullish(),
  max_position_embeddings: z.int(),
  rms_norm_eps: z.number(),
  rope_theta: z.number(),
  rope_scaling: z.null().optional(),
  vocab_size: tokenId,
});
const entrySchema = z.object({
  dtype: z.enum(['BF16', 'F16', 'F32']),
  shape: z.array(z.int().positive()).min(1).max(2),
  data_offsets: z.tuple([z.int().nonnegative(), z.int()]),
});

export type Config = z.infer<typeof configSchema>;

export interface Tensor {
  name: string;
  file: string;
  type: keyof typeof WIDTHS;
  /** A vector has no rows. */
  rows: number | undefined;
  columns: number;
  start: number;
}

export interface Checkpoint {
  config: Config;
  tensors: Tensor[];
  size: { parameters: number; trainedLength: number };
  /** Changes when the files do. */
  fingerprint: string;
}

export function unconvertible(folder: string, cause: string): InputError {
  return new InputError(`${folder} cannot be converted: ${cause}. Name a GGUF file of the model instead.`);
}

export function readJson<T>(folder: string, name: string, schema: z.ZodType<T>): T {
  let data: unknown;
  try {
    requireModest(statSync(join(folder, name)).size);
    data = JSON.parse(new TextDecoder().decode(readFileSync(join(folder, name))));
  } catch (error) {
    throw unconvertible(folder, `${name} cannot be read (${messageOf(error)})`);
  }
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  const key = parsed.error.issues[0]?.path.join('.');
  throw unconvertible(folder, `only plain Llama models can be, and ${key} in ${name} is not that of one`);
}

/** Reads what a Hugging Face folder says of its model, and none of the weights. */
export function openCheckpoint(folder: string): Checkpoint {
  const names = readdirSync(folder).filter((name) => /^model.*\.safetensors$/.test(name));
  if (names.length === 0 || !existsSync(join(folder, 'config.json')))
    throw new InputError(
      `${folder} holds no model: neither a GGUF file, nor config.json with model.safetensors.`,
    );
  // Without the part that holds its last layer, a model would load and write nonsense.
  const parts = Number(/-of-(\d+)\./.exec(names.join())?.[1] ?? 0);
  if (names.length < parts)
    throw new InputError(
      `${folder} holds ${names.length} of the model's ${parts} safetensors files. Download the rest.`,
    );
  const config = readJson(folder, 'config.json', configSchema);
  const tensors = names.sort().flatMap((name) => {
    try {
      return tensorsIn(join(folder, name));
    } catch {
      throw unconvertible(folder, `${name} is cut short, or holds other than 16-bit or 32-bit weights`);
    }
  });
  const parameters = tensors.reduce((sum, { rows = 1, columns }) => sum + rows * columns, 0);
  const stamps = readdirSync(folder)
    .filter((name) => /\.(safetensors|json|jinja)$/.test(name))
    .map((name) => [name, statSync(join(folder, name)).mtimeMs]);
  return {
    config,
    tensors,
    size: { parameters, trainedLength: config.max_position_embeddings },
    fingerprint: JSON.stringify([folder, parameters, stamps]),
  };
}

function requireModest(bytes: number): void {
  if (bytes > LARGEST_JSON_MB * 1e6) throw new RangeError(`it is over the limit of ${LARGEST_JSON_MB} MB`);
}

function tensorsIn(file: string): Tensor[] {
  const handle = openSync(file, 'r');
  try {
    const read = (position: number, length: number): Buffer => {
      const bytes = Buffer.alloc(length);
      return bytes.subarray(0, readSync(handle, bytes, { position }));
    };
    const length = Number(read(0, 8).readBigUInt64LE());
    requireModest(length);
    const { __metadata__, ...entries } = JSON.parse(read(8, length).toString());
    const { size } = statSync(file);
    return Object.entries(entries).map(([name, entry]) => {
      const { dtype, shape, data_offsets } = entrySchema.parse(entry);
      const [columns = 0, rows] = shape.toReversed();
      const start = 8 + length + data_offsets[0];
      if (start + (rows ?? 1) * columns * WIDTHS[dtype] > size) throw new RangeError(name);
      return { name, file, type: dtype, rows, columns, start };
    });
  } finally {
    closeSync(handle);
  }
}
