import { ContextOverflowError } from '../runtime/context/window.js';
import { counted } from '../runtime/text.js';
import type { Attempt, Prompt, Target } from './adapter.js';
import { fitPrompt } from './fit.js';

const MOST_SMALL_PARAMETERS = 5e9;
const LONGEST_SMALL_WINDOW = 8192;

/** What a model's file or server says of it. */
export interface Size {
  parameters?: number | undefined;
  trainedLength: number;
}

export function isSmall({ parameters = Number.POSITIVE_INFINITY, trainedLength }: Size): boolean {
  return parameters <= MOST_SMALL_PARAMETERS || trainedLength <= LONGEST_SMALL_WINDOW;
}

/** Nobody expects a model of many parameters to be given less to do. */
export function whySmall(size: Size): string | undefined {
  if (!isSmall(size) || isSmall({ ...size, trainedLength: Number.POSITIVE_INFINITY })) return undefined;
  return `its context is only ${counted(size.trainedLength, 'token')}`;
}

/** The context of a model whose memory we size ourselves. */
export class Window {
  readonly length: number;
  /** Kept free for the reply. */
  readonly replyRoom: number;

  constructor(
    private readonly model: Size & { name: string },
    { context_length, max_output_tokens }: Target,
    usualLength: number,
  ) {
    this.length = Math.min(context_length ?? usualLength, model.trainedLength);
    this.replyRoom = Math.min(max_output_tokens ?? this.length, Math.floor(this.length / 4));
  }

  /** Leaves out what does not fit, and says so. */
  fit(whole: Prompt, onWarning: Attempt['onWarning']): Prompt {
    const prompt = fitPrompt(whole, this.length - this.replyRoom);
    if (!prompt) throw this.overflow();
    if (prompt.turns !== whole.turns)
      onWarning(`Part of the conversation was left out to fit ${this.advice()}`);
    return prompt;
  }

  /** The runtime answers this with a shorter history. */
  overflow(): ContextOverflowError {
    return new ContextOverflowError(`The request does not fit ${this.advice()}`);
  }

  private advice(): string {
    const remedy =
      this.length < this.model.trainedLength
        ? 'Raise context_length in the settings.'
        : 'Choose a model with a larger one.';
    return `${this.model.name}'s context of ${counted(this.length, 'token')}. ${remedy}`;
  }
}
