import { sharedEmbedder } from '../../memory/embedding/embedder.js';
import { Services } from '../../runtime/services.js';
import { configured } from './check.js';

export const embeddings = configured(({ loaded }) => [
  {
    name: 'Embeddings',
    essential: false,
    seconds: 60,
    remedy:
      'Until then, memories and documentation are searched by keywords. See embeddings in the settings.',
    async run(signal) {
      const services = new Services();
      try {
        const embedder = sharedEmbedder({ ...loaded, services });
        if (!embedder) return { status: 'off', detail: 'Turned off, so memories are searched by keywords' };
        if (embedder.needsDownload)
          return { status: 'off', detail: `${embedder.id} is downloaded when first needed` };
        await embedder.load(() => {});
        const [vector] = await embedder.embed(['ready'], 'query', signal);
        return { status: 'ok', detail: `${embedder.id}, ${vector?.length} dimensions` };
      } finally {
        await services.close();
      }
    },
  },
]);
