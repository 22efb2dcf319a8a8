import * as z from 'zod';
import { inherit } from '../config/models.js';
import { PROVIDER_NAMES } from '../config/providers.js';
import { settingsSchema } from '../config/schema.js';
import { modelSchema } from '../config/sections/model.js';
import { createModels } from '../providers/index.js';
import { InputError } from '../runtime/errors.js';
import type { Model } from '../runtime/model.js';
import type { ModelSettings } from './agent.js';

export function connectModel(choice: string | ModelSettings, env: NodeJS.ProcessEnv): Promise<Model> {
  const { data, error } = modelSchema.safeParse(typeof choice === 'string' ? { name: choice } : choice);
  if (error) throw new InputError(`The model's settings are not valid:\n${z.prettifyError(error)}`);
  // A slip in the name must not send the prompt to whichever provider has a key in the environment.
  if (!inherit({}, data).provider) {
    throw new InputError(
      `The model "${data.name ?? ''}" names no provider. Write provider/name, with one of ${PROVIDER_NAMES.join(', ')}.`,
    );
  }
  return createModels(settingsSchema.parse({ models: { default: data } }), env).forAgent('');
}
