import once from 'lodash-es/once.js';
import type { Tensor } from './safetensors.js';

export const BLOCK = { weights: 32, bytes: 34 };
export const BYTES_PER_WEIGHT = BLOCK.bytes / BLOCK.weights;

const everyHalf = once(() =>
  Float32Array.from({ length: 2 ** 16 }, (_, bits) => {
    const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
    const size = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
    return bits >> 15 ? -size : size;
  }),
);

export function toFloats(bytes: ArrayBuffer, type: Tensor['type']): Float32Array {
  if (type === 'F32') return new Float32Array(bytes);
  const halves = new Uint16Array(bytes);
  const floats = new Float32Array(halves.length);
  const bits = new Uint32Array(floats.buffer);
  const values = everyHalf();
  if (type === 'BF16') for (let at = 0; at < halves.length; at++) bits[at] = (halves[at] as number) << 16;
  else for (let at = 0; at < halves.length; at++) floats[at] = values[halves[at] as number] as number;
  return floats;
}

/** Q8_0: each block is a 16-bit scale and 32 signed bytes, rounded as llama.cpp rounds them. */
export function quantise(weights: Float32Array): Int8Array {
  const blocks = new Int8Array((weights.length / BLOCK.weights) * BLOCK.bytes);
  for (let from = 0, to = 0; from < weights.length; from += BLOCK.weights, to += BLOCK.bytes) {
    let largest = 0;
    for (let at = 0; at < BLOCK.weights; at++) {
      const size = Math.abs(weights[from + at] as number);
      if (size > largest) largest = size;
    }
    const scale = Math.fround(largest / 127);
    const inverse = scale ? Math.fround(1 / scale) : 0;
    const half = toHalf(scale);
    blocks[to] = half;
    blocks[to + 1] = half >> 8;
    for (let at = 0; at < BLOCK.weights; at++) {
      // Halves round away from zero. A branch on the sign would be mispredicted every other time.
      const doubled = (Math.fround((weights[from + at] as number) * inverse) * 2) | 0;
      blocks[to + 2 + at] = (doubled + 1 + (doubled >> 31)) >> 1;
    }
  }
  return blocks;
}

/** The bits of the nearest 16-bit float to a number that is not negative. Node 20 has no Float16Array. */
function toHalf(value: number): number {
  const exponent = Math.max(0, 31 - Math.clz32(Math.min(value * 2 ** 14, 2 ** 30)));
  const steps = (value * 2 ** 24) / (1 << exponent);
  const nearest = Math.round(steps);
  return (exponent << 10) + (nearest - steps === 0.5 ? nearest & ~1 : nearest);
}
