import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type * as Library from 'node-llama-cpp';
import type { ChatHistoryItem, ChatWrapper, LlamaContextSequence, Token } from 'node-llama-cpp';
import { messageOf } from '../../runtime/errors.js';
import type { Usage } from '../../runtime/model.js';
import { TEMPERATURE, type TextPrompt } from '../text-tools.js';
import type { Listeners } from './child.js';
import { isLooping } from './looping.js';
import { PromptCache, sharedLength } from './prompt-cache.js';

export interface Loading {
  file: string;
  contextLength: number;
  threads: number | undefined;
  /** Where evaluated prompts are kept. */
  cache: string;
}

export interface Generation extends Omit<TextPrompt, 'shape'> {
  grammar: string | undefined;
  longestReply: number;
}

export type Generated = { finish: 'stop' | 'length'; usage: Usage } | { finish: 'overflow' };

const SAMPLING = { temperature: TEMPERATURE, topK: 20, topP: 0.9 };
/** Tokens between two looks at the signal. A GPU needs long batches, and is soon through them. */
const BATCH = { cpu: 64, gpu: 512 };
const SHORTEST_REPLY = 16;
const LONG_READ = 256;

/** One loaded model and its context. */
export class Runner {
  private constructor(
    private readonly library: typeof Library,
    private readonly sequence: LlamaContextSequence,
    private readonly template: ChatWrapper,
    private readonly cache: PromptCache,
  ) {}

  static async load(
    library: typeof Library,
    { file, contextLength, threads, cache }: Loading,
  ): Promise<Runner> {
    const llama = await library
      .getLlama({
        build: 'never',
        skipDownload: true,
        progressLogs: false,
        logLevel: library.LlamaLogLevel.error,
      })
      .catch((error) => {
        throw new Error(
          `node-llama-cpp has no build that runs on this machine (${messageOf(error)}). Use Ollama, or a provider with a key.`,
        );
      });
    llama.maxThreads = threads ?? Math.min(llama.cpuMathCores, availableParallelism());
    try {
      const model = await llama.loadModel({
        modelPath: file,
        gpuLayers: { fitContext: { contextSize: contextLength } },
      });
      const context = await model.createContext({ contextSize: contextLength, threads: llama.maxThreads });
      const sequence = context.getSequence();
      const { size, mtimeMs } = statSync(file);
      const identity = JSON.stringify([file, size, mtimeMs, llama.llamaCppRelease, llama.gpu]);
      const template = library.resolveChatWrapper(model);
      return new Runner(library, sequence, template, new PromptCache(sequence, cache, identity));
    } catch (error) {
      await llama.dispose();
      throw new Error(
        `${file} could not be loaded: ${messageOf(error)}. If memory is short, lower context_length or choose a smaller model.`,
      );
    }
  }

  dispose(): Promise<void> {
    return this.sequence.model.llama.dispose();
  }

  async generate(job: Generation, listeners: Required<Listeners>): Promise<Generated> {
    const { sequence } = this;
    const tokens = this.tokensOf(job);
    const room = Math.min(job.longestReply, sequence.contextSize - tokens.length - 1);
    if (sequence.contextSize - tokens.length < SHORTEST_REPLY) return { finish: 'overflow' };

    const opening = sharedLength(
      tokens,
      this.tokensOf({ ...job, turns: [{ role: 'user', text: '\u0001' }] }),
    );
    // The last token is always evaluated, since that is what yields the first of the reply.
    const known = tokens.slice(0, -1);
    await this.cache.restore(known, opening);
    const cacheRead = sequence.nextTokenIndex;
    const total = known.length - cacheRead;
    const batch = BATCH[sequence.model.gpuLayers > 0 ? 'gpu' : 'cpu'];
    while (sequence.nextTokenIndex < known.length) {
      listeners.signal.throwIfAborted();
      const at = sequence.nextTokenIndex;
      if (total > batch)
        listeners.onStatus(`reading the prompt: ${Math.floor(((at - cacheRead) / total) * 10) * 10}%`);
      const end = Math.min(at + batch, at < opening ? opening : known.length, known.length);
      await sequence.evaluateWithoutGeneratingNewTokens(known.slice(at, end));
      if (end === opening) await this.cache.keep(end - cacheRead);
    }
    // Worked examples follow the opening, and the next run should not have to read them again.
    if (known.length - Math.max(opening, cacheRead) > LONG_READ) await this.cache.keep(total);
    if (total > batch) listeners.onStatus('thinking');
    const { finish, output } = await this.reply(tokens.slice(-1), job.grammar, room, listeners);
    return { finish, usage: { input: tokens.length, output, cacheRead } };
  }

  private async reply(
    start: Token[],
    grammar: string | undefined,
    room: number,
    { signal, onText }: Required<Listeners>,
  ): Promise<{ finish: 'stop' | 'length'; output: number }> {
    const { model } = this.sequence;
    // A call takes the likeliest token each time: chance would only add fields that nobody asked for.
    const sampling = grammar
      ? {
          temperature: 0,
          grammarEvaluationState: new this.library.LlamaGrammarEvaluationState({
            model,
            grammar: await model.llama.createGrammar({ grammar }),
          }),
        }
      : SAMPLING;
    const written: Token[] = [];
    let told = 0;
    for await (const token of this.sequence.evaluate(start, sampling)) {
      signal.throwIfAborted();
      written.push(token);
      // A grammar reads a special token as its text, so that text is part of the JSON.
      const text = model.detokenize(
        written.slice(told),
        Boolean(grammar),
        written.slice(Math.max(0, told - 4), told),
      );
      // One character can take several tokens.
      if (!text.endsWith('\ufffd')) {
        onText(text);
        told = written.length;
      }
      if (written.length >= room || isLooping(written)) return { finish: 'length', output: written.length };
    }
    return { finish: 'stop', output: written.length };
  }

  /** Only the template can write special tokens: the same characters in a message stay text. */
  private tokensOf({ system, turns }: Generation): Token[] {
    const chatHistory: ChatHistoryItem[] = [
      ...(system ? [{ type: 'system' as const, text: system }] : []),
      ...turns.map(({ role, text }) =>
        role === 'user' ? { type: 'user' as const, text } : { type: 'model' as const, response: [text] },
      ),
      { type: 'model', response: [] },
    ];
    return this.template
      .generateContextState({ chatHistory })
      .contextText.tokenize(this.sequence.model.tokenizer);
  }
}
