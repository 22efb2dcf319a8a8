import { open, rename } from 'node:fs/promises';
import { GGMLQuantizationType, type GGUFTypedMetadata, serializeGgufMetadata } from '@huggingface/gguf';
import { headLength, metadataOf } from './gguf-metadata.js';
import { BLOCK, BYTES_PER_WEIGHT, quantise, toFloats } from './quantise.js';
import { openCheckpoint, type Tensor, unconvertible, WIDTHS } from './safetensors.js';

const ALIGNMENT = 32;
const WEIGHTS_AT_ONCE = 2 ** 20;
const NAMES: Record<string, string> = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  lm_head: 'output',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  'self_attn.q_proj': 'attn_q',
  'self_attn.k_proj': 'attn_k',
  'self_attn.v_proj': 'attn_v',
  'self_attn.o_proj': 'attn_output',
  'mlp.gate_proj': 'ffn_gate',
  'mlp.up_proj': 'ffn_up',
  'mlp.down_proj': 'ffn_down',
};

interface Placed extends Tensor {
  quantised: boolean;
  /** From the start of the weights in the new file. */
  offset: number;
}

/** Writes a Llama checkpoint as a Q8_0 GGUF, a few megabytes at a time. The file appears whole or not at all. */
export async function convert(
  folder: string,
  file: string,
  onProgress: (share: number) => void,
): Promise<void> {
  const { config, tensors } = openCheckpoint(folder);
  let length = 0;
  const placed = tensors
    .filter(({ name }) => !name.endsWith('.inv_freq'))
    .map((tensor): Placed => {
      const { rows, columns } = tensor;
      const quantised = rows !== undefined && columns % BLOCK.weights === 0;
      const offset = length;
      length = aligned(offset + (rows ?? 1) * columns * (quantised ? BYTES_PER_WEIGHT : 4));
      return { ...tensor, name: ggufName(folder, tensor.name), quantised, offset };
    });
  const metadata = {
    version: { value: 3 },
    tensor_count: { value: BigInt(placed.length) },
    ...metadataOf(folder, config),
  };
  const header = Buffer.concat([
    serializeGgufMetadata(metadata as unknown as GGUFTypedMetadata, { alignment: 1 }),
    ...placed.map(describe),
  ]);

  const start = aligned(header.length);
  const output = await open(`${file}.part`, 'w');
  try {
    await output.appendFile(header);
    for (const tensor of placed) {
      await output.appendFile(Buffer.alloc(start + tensor.offset - (await output.stat()).size));
      for await (const weights of slicesOf(tensor, headLength(config)))
        await output.appendFile(new Uint8Array((tensor.quantised ? quantise(weights) : weights).buffer));
      onProgress(tensor.offset / length);
    }
    await output.truncate(start + length);
    await output.sync();
  } finally {
    await output.close();
  }
  await rename(`${file}.part`, file);
}

function ggufName(folder: string, name: string): string {
  const [, layer, part = ''] = /^(?:model\.)?(?:layers\.(\d+)\.)?(.+)\.weight$/.exec(name) ?? [];
  if (!NAMES[part]) throw unconvertible(folder, `a plain Llama model has no ${name}`);
  return `${layer ? `blk.${layer}.` : ''}${NAMES[part]}.weight`;
}

function describe({ name, rows, columns, quantised, offset }: Placed): Buffer {
  const short = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
  const long = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
  const shape = rows === undefined ? [columns] : [columns, rows];
  const type = quantised ? GGMLQuantizationType.Q8_0 : GGMLQuantizationType.F32;
  return Buffer.concat([
    long(name.length),
    Buffer.from(name),
    short(shape.length),
    ...shape.map(long),
    short(type),
    long(offset),
  ]);
}

async function* slicesOf(tensor: Placed, head: number): AsyncGenerator<Float32Array> {
  const { rows = 1, columns, type } = tensor;
  const rotated = /attn_[qk]\./.test(tensor.name);
  const step = rotated ? head : Math.ceil(WEIGHTS_AT_ONCE / columns);
  const rowBytes = columns * WIDTHS[type];
  const input = await open(tensor.file);
  try {
    for (let row = 0; row < rows; row += step) {
      const bytes = new Uint8Array(Math.min(step, rows - row) * rowBytes);
      await input.read(bytes, 0, bytes.length, tensor.start + row * rowBytes);
      const weights = toFloats(bytes.buffer, type);
      yield rotated ? interleaved(weights, columns) : weights;
    }
  } finally {
    await input.close();
  }
}

/** Transformers rotates each row of a head with the one half a head away, and llama.cpp with its neighbour. */
function interleaved(head: Float32Array, columns: number): Float32Array {
  const rows = head.length / columns;
  const result = new Float32Array(head.length);
  for (let row = 0; row < rows; row++) {
    const source = (row >> 1) + (row % 2) * (rows / 2);
    result.set(head.subarray(source * columns, (source + 1) * columns), row * columns);
  }
  return result;
}

function aligned(offset: number): number {
  return Math.ceil(offset / ALIGNMENT) * ALIGNMENT;
}
