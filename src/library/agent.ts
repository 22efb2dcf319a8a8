import type { ProviderName } from '../config/providers.js';
import { InputError } from '../runtime/errors.js';
import type { Model } from '../runtime/model.js';
import { type AnyTool, checkName } from './tool.js';

/** As under `models.default` in Armature's settings. */
export interface ModelSettings {
  provider?: ProviderName;
  name?: string;
  base_url?: string;
  /** Left out, the provider's usual variable is read. */
  api_key?: string;
  context_length?: number;
  max_output_tokens?: number;
  /** Seconds of silence from the model after which a call fails. */
  timeout?: number;
  /** US dollars for a million tokens, in place of the list price. */
  price?: { input: number; output: number; cache_read?: number; cache_write?: number };
}

export interface Agent {
  readonly name: string;
  /** Its system prompt. */
  readonly instructions: string;
  /** `provider/name`, settings, or a model of your own. */
  readonly model: string | ModelSettings | Model;
  readonly tools?: readonly AnyTool[];
}

export function agent(definition: Agent): Agent {
  const { name, model, tools = [] } = definition;
  checkName(name, 'agent');
  if (!model) throw new InputError(`The agent ${name} needs a model, such as 'provider/name'.`);
  const twice = tools.find((tool, index) => tools.findIndex((each) => each.name === tool.name) < index);
  if (twice) throw new InputError(`The agent ${name} has two tools named ${twice.name}. Rename one.`);
  return definition;
}
