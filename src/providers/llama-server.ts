import { ModelError } from '../runtime/model.js';
import type { Target } from './adapter.js';
import { bearer, exchange } from './transport.js';
import type { Size } from './window.js';

const LOOKUP_SECONDS = 3;

export interface Served extends Size {
  id: string;
  /** Where the model's template has no place for tools, the server drops them without a word. */
  tools: boolean;
}

interface Listing {
  data: { id: string; owned_by?: string; meta?: { n_params?: number } }[];
}

interface Properties {
  default_generation_settings: { n_ctx: number };
  chat_template_caps?: { supports_tools?: boolean };
}

/** What llama.cpp's server says of its model, if that is the server. Hosted services, on https, are not asked. */
export async function llamaServerModel(target: Target): Promise<Served | undefined> {
  const { url, name } = target;
  if (!url.startsWith('http:')) return undefined;
  const headers = bearer(target);
  try {
    return await exchange({ ...target, timeout: LOOKUP_SECONDS }, undefined, async (fetch) => {
      const get = async <T>(address: string): Promise<T> => (await fetch(address, { headers })).json() as T;
      const { data } = await get<Listing>(`${url}/models`);
      // With one model, it answers to any name.
      const model = data.length === 1 ? data[0] : data.find(({ id }) => id === name);
      if (model?.owned_by !== 'llamacpp') return undefined;
      const props = await get<Properties>(
        `${url.replace(/\/v1$/, '')}/props?model=${encodeURIComponent(model.id)}`,
      );
      return {
        id: model.id,
        parameters: model.meta?.n_params,
        trainedLength: props.default_generation_settings.n_ctx,
        tools: props.chat_template_caps?.supports_tools ?? true,
      };
    });
  } catch (error) {
    if (error instanceof ModelError && /Loading model/.test(error.message))
      throw new ModelError(`${new URL(url).host} is still loading its model. Try again in a moment.`);
    // The first call will tell whatever else is wrong.
    return undefined;
  }
}
