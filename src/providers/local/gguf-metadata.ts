import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GGUFValueType as Type } from '@huggingface/gguf';
import * as z from 'zod';
import { type Config, readJson, tokenId, unconvertible } from './safetensors.js';

export type Metadata = Record<string, { value: unknown; type: Type; subType?: Type }>;

const MOSTLY_Q8_0 = 7;
const TOKEN_TYPES = { normal: 1, control: 3, added: 4, unused: 5 };
/** llama.cpp knows each way of splitting text by a name. The wrong one gives other tokens than the model was trained on. */
const SPLITTERS: Record<string, string> = { 'Digits ByteLevel': 'smollm', ByteLevel: 'gpt-2' };

const step = z.object({ type: z.string() });
const tokenizerSchema = z.object({
  added_tokens: z.array(z.object({ id: tokenId, content: z.string(), special: z.boolean() })),
  pre_tokenizer: step.extend({ pretokenizers: z.array(step).optional() }),
  model: z.object({
    type: z.literal('BPE'),
    vocab: z.record(z.string(), tokenId),
    merges: z.array(z.union([z.string(), z.array(z.string()).transform((pair) => pair.join(' '))])),
  }),
});
const token = z.union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)]);
const settingsSchema = z.object({
  bos_token: token.nullish(),
  eos_token: token,
  add_bos_token: z.boolean().nullish(),
  chat_template: z.string().nullish(),
});

const whole = (value: number): Metadata[string] => ({ value, type: Type.UINT32 });
const real = (value: number): Metadata[string] => ({ value, type: Type.FLOAT32 });
const text = (value: string): Metadata[string] => ({ value, type: Type.STRING });
const list = (value: unknown[], subType: Type): Metadata[string] => ({ value, type: Type.ARRAY, subType });

export function headLength(config: Config): number {
  return config.head_dim ?? config.hidden_size / config.num_attention_heads;
}

/** What llama.cpp needs to know besides the weights. */
export function metadataOf(folder: string, config: Config): Metadata {
  return {
    'general.architecture': text('llama'),
    'general.file_type': whole(MOSTLY_Q8_0),
    'general.quantization_version': whole(2),
    'llama.block_count': whole(config.num_hidden_layers),
    'llama.context_length': whole(config.max_position_embeddings),
    'llama.embedding_length': whole(config.hidden_size),
    'llama.feed_forward_length': whole(config.intermediate_size),
    'llama.attention.head_count': whole(config.num_attention_heads),
    'llama.attention.head_count_kv': whole(config.num_key_value_heads ?? config.num_attention_heads),
    'llama.attention.key_length': whole(headLength(config)),
    'llama.attention.value_length': whole(headLength(config)),
    'llama.attention.layer_norm_rms_epsilon': real(config.rms_norm_eps),
    'llama.rope.dimension_count': whole(headLength(config)),
    'llama.rope.freq_base': real(config.rope_theta),
    'llama.vocab_size': whole(config.vocab_size),
    ...tokenizerOf(folder, config.vocab_size),
  };
}

function tokenizerOf(folder: string, size: number): Metadata {
  const { model, added_tokens, pre_tokenizer } = readJson(folder, 'tokenizer.json', tokenizerSchema);
  const settings = readJson(folder, 'tokenizer_config.json', settingsSchema);
  const splitter =
    SPLITTERS[(pre_tokenizer.pretokenizers ?? [pre_tokenizer]).map(({ type }) => type).join(' ')];
  if (!splitter) throw unconvertible(folder, "its tokenizer is not of GPT-2's or SmolLM's kind");
  const templateFile = join(folder, 'chat_template.jinja');
  const template = existsSync(templateFile) ? readFileSync(templateFile, 'utf8') : settings.chat_template;
  if (!template) throw unconvertible(folder, 'it has no chat template, so it is not a model for chat');

  const tokens = Array.from({ length: size }, (_, id) => `[PAD${id}]`);
  const types = tokens.map(() => TOKEN_TYPES.unused);
  for (const [content, id] of Object.entries(model.vocab))
    [tokens[id], types[id]] = [content, TOKEN_TYPES.normal];
  for (const { id, content, special } of added_tokens)
    [tokens[id], types[id]] = [content, special ? TOKEN_TYPES.control : TOKEN_TYPES.added];
  return {
    'tokenizer.ggml.model': text('gpt2'),
    'tokenizer.ggml.pre': text(splitter),
    'tokenizer.ggml.tokens': list(tokens, Type.STRING),
    'tokenizer.ggml.token_type': list(types, Type.INT32),
    'tokenizer.ggml.merges': list(model.merges, Type.STRING),
    'tokenizer.ggml.bos_token_id': whole(tokens.indexOf(settings.bos_token ?? settings.eos_token)),
    'tokenizer.ggml.eos_token_id': whole(tokens.indexOf(settings.eos_token)),
    'tokenizer.ggml.add_bos_token': { value: settings.add_bos_token ?? false, type: Type.BOOL },
    'tokenizer.chat_template': text(template),
  };
}
