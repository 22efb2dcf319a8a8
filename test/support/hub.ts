import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { tempFolder } from './temp.js';

/** A loopback stand-in for Hugging Face. */
export async function startHub(answer) {
  const requests: { method: string; path: string; range?: string }[] = [];
  const server = createServer((request, response) => {
    requests.push({ method: request.method, path: request.url, range: request.headers.range });
    answer(response, requests.at(-1));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, env: { HF_ENDPOINT: `http://127.0.0.1:${(server.address() as AddressInfo).port}` } };
}

export function hubFile(path: string, content: Buffer) {
  return { path, bytes: content.length, sha256: createHash('sha256').update(content).digest('hex') };
}

/** A Hugging Face folder with a Llama model of one layer, whose weights are noise. */
export function tinyCheckpoint(config = {}) {
  const folder = tempFolder();
  const save = (name: string, data: object) => writeFileSync(join(folder, name), JSON.stringify(data));
  // Byte-level BPE writes the bytes that cannot be printed as the characters from 256 on.
  let next = 256;
  const bytes = Array.from({ length: 256 }, (_, byte) =>
    String.fromCharCode(byte > 32 && (byte < 127 || byte > 160) && byte !== 173 ? byte : next++),
  );
  const special = ['<|im_start|>', '<|im_end|>'];
  const tokens = [...special, ...bytes, 'ab'];
  const [width, layer] = [64, 'model.layers.0'];
  const shapes = {
    'model.embed_tokens': [tokens.length, width],
    'model.norm': [width],
    [`${layer}.input_layernorm`]: [width],
    [`${layer}.post_attention_layernorm`]: [width],
    ...Object.fromEntries([...'qkvo'].map((each) => [`${layer}.self_attn.${each}_proj`, [width, width]])),
    ...Object.fromEntries(
      ['gate', 'up', 'down'].map((each) => [`${layer}.mlp.${each}_proj`, [width, width]]),
    ),
  };
  let count = 0;
  const entries = Object.entries(shapes).map(([name, shape]) => {
    const start = count;
    count += shape.reduce((a, b) => a * b);
    return [`${name}.weight`, { dtype: 'F32', shape, data_offsets: [start * 4, count * 4] }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const weights = Float32Array.from({ length: count }, (_, at) => Math.sin(at * at) / 10);
  const parts = [BigUint64Array.of(BigInt(header.length)).buffer, weights.buffer].map((each) =>
    Buffer.from(each),
  );
  writeFileSync(join(folder, 'model.safetensors'), Buffer.concat([parts[0], header, parts[1]]));
  save('config.json', {
    model_type: 'llama',
    hidden_size: width,
    intermediate_size: width,
    num_hidden_layers: 1,
    num_attention_heads: 2,
    max_position_embeddings: 4096,
    rms_norm_eps: 1e-5,
    rope_theta: 10_000,
    vocab_size: tokens.length,
    ...config,
  });
  save('tokenizer.json', {
    added_tokens: special.map((content, id) => ({ id, content, special: true })),
    pre_tokenizer: { type: 'ByteLevel' },
    model: {
      type: 'BPE',
      vocab: Object.fromEntries(tokens.map((token, id) => [token, id])),
      merges: [['a', 'b']],
    },
  });
  save('tokenizer_config.json', {
    eos_token: '<|im_end|>',
    chat_template:
      "{% for m in messages %}{{ '<|im_start|>' + m.role + '\n' + m.content + '<|im_end|>\n' }}{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}",
  });
  return folder;
}
