import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Tokenizer } from '@huggingface/tokenizers';
import { memoize } from 'lodash-es';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { packagePath } from '../../config/paths.js';
import { serveJobs } from '../../providers/local/child.js';

export interface EmbedJob {
  folder: string;
  texts: string[];
}

interface Model {
  tokenizer: Tokenizer;
  session: InferenceSession;
}

/** The length that the model was trained on. */
const MOST_TOKENS = 256;
const MOST_CHARACTERS = MOST_TOKENS * 8;

// Only the few matrix kernels gain from V8's optimising compiler. The rest would cost it 200 MB and seconds.
setFlagsFromString('--wasm-tiering-budget=1000000000');
// More threads spin while they wait, which takes the cores from the chat and from builds.
env.wasm.numThreads = 1;
env.wasm.wasmPaths = `${pathToFileURL(packagePath('dist', 'onnx')).href}/`;
env.logLevel = 'error';

const modelIn = memoize(async (folder: string): Promise<Model> => {
  const read = (file: string): Buffer => readFileSync(join(folder, file));
  const tokenizer = new Tokenizer(
    JSON.parse(String(read('tokenizer.json'))),
    JSON.parse(String(read('tokenizer_config.json'))),
  );
  return { tokenizer, session: await InferenceSession.create(read('onnx/model_quantized.onnx')) };
});

/** One text at a time: a quantised model scales by the whole batch, so a vector would depend on its company. */
async function embed({ tokenizer, session }: Model, text: string): Promise<number[]> {
  const { ids } = tokenizer.encode(text.slice(0, MOST_CHARACTERS));
  ids.splice(MOST_TOKENS - 1, ids.length - MOST_TOKENS);
  const row = (value: (id: number) => number): Tensor =>
    new Tensor(
      'int64',
      BigInt64Array.from(ids, (id: number) => BigInt(value(id))),
      [1, ids.length],
    );
  const { last_hidden_state: states } = await session.run({
    input_ids: row((id) => id),
    attention_mask: row(() => 1),
    token_type_ids: row(() => 0),
  });
  if (!states) throw new Error('it has no output named last_hidden_state');
  const values = states.data as Float32Array;
  const length = values.length / ids.length;
  // Only the direction is used, so the sum of the tokens serves as their mean.
  return Array.from({ length }, (_, dimension) => {
    let sum = 0;
    for (let at = dimension; at < values.length; at += length) sum += values[at] ?? 0;
    return sum;
  });
}

serveJobs(async ({ folder, texts }: EmbedJob, { signal }) => {
  const model = await modelIn(folder);
  const vectors: number[][] = [];
  for (const text of texts) {
    // The model never yields, so only here is it heard that the job was cancelled or that the parent has gone.
    await breathe(undefined, { signal });
    vectors.push(await embed(model, text));
  }
  return vectors;
});
