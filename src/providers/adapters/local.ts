import { existsSync } from 'node:fs';
import { InputError, messageOf } from '../../runtime/errors.js';
import { ModelError } from '../../runtime/model.js';
import type { Adapter, Answer, Attempt, Target } from '../adapter.js';
import { grammarOf } from '../grammar.js';
import { requireLibrary, runJob } from '../local/engine.js';
import { promptFolder } from '../local/prompt-folder.js';
import type { Generated } from '../local/runner.js';
import { findWeights } from '../local/weights.js';
import { sendAsText, type TextPrompt } from '../text-tools.js';
import { SpokenText } from '../thinking.js';
import { DEFAULT_TIMEOUT_SECONDS } from '../transport.js';
import { isSmall, type Size, Window, whySmall } from '../window.js';

/** Each token of it takes about 150 kB. */
const DEFAULT_CONTEXT = 16_384;

export async function open(target: Target): Promise<Adapter> {
  requireLibrary();
  const env = { ...target.env, HF_ENDPOINT: target.url };
  const weights = await findWeights(target.name, env);
  const { name, file } = weights;
  const size = weights.size ?? (await describe(file));
  const window = new Window({ ...size, name }, target, DEFAULT_CONTEXT);
  const load = {
    file,
    contextLength: window.length,
    threads: target.threads,
    cache: promptFolder(env),
  };
  const seconds = target.timeout ?? DEFAULT_TIMEOUT_SECONDS;

  async function install({ signal, onStatus = () => {}, onWarning }: Attempt): Promise<void> {
    if (weights.note) onWarning(weights.note);
    await weights.install?.({ signal, onProgress: onStatus }).catch((error) => {
      signal.throwIfAborted();
      throw new ModelError(messageOf(error));
    });
  }

  async function generate({ shape, ...prompt }: TextPrompt, attempt: Attempt): Promise<Answer> {
    const stalled = new AbortController();
    let silence: NodeJS.Timeout | undefined;
    const heard = (): void => {
      clearTimeout(silence);
      const message = `${name} made no progress for ${seconds} s, which is the timeout. Raise it in the settings (models.default.timeout).`;
      silence = setTimeout(() => stalled.abort(new ModelError(message)), seconds * 1000);
    };
    const spoken = new SpokenText(attempt.onText);
    const longestReply = target.max_output_tokens ?? window.replyRoom;
    const result = await runJob<Generated>(
      { load, generate: { ...prompt, grammar: shape && grammarOf(shape), longestReply } },
      {
        signal: AbortSignal.any([attempt.signal, stalled.signal]),
        onStatus(status): void {
          heard();
          attempt.onStatus?.(status);
        },
        onText(piece): void {
          heard();
          spoken.add(piece);
        },
      },
      heard,
    ).finally(() => clearTimeout(silence));
    if (result.finish === 'overflow') throw window.overflow();
    return { ...result, text: spoken.end(), calls: [] };
  }

  return {
    name,
    contextLength: window.length,
    small: isSmall(size),
    whySmall: whySmall(size),
    free: true,
    serverless: true,
    needsInstalling: () => !existsSync(file),
    async send(whole, attempt): Promise<Answer> {
      const prompt = window.fit(whole, attempt.onWarning);
      if (!existsSync(file)) await install(attempt);
      return sendAsText(prompt, attempt, generate);
    },
  };
}

function describe(file: string): Promise<Size> {
  return runJob<Size>({ describe: file }, { signal: new AbortController().signal }).catch((error) => {
    throw new InputError(messageOf(error));
  });
}
