import { Pacer } from '../../tools/web/pacer.js';
import { search as searchWeb } from '../../tools/web/search.js';
import { enginesIn, NO_SEARCH } from '../../tools/web/search-tool.js';
import { type Check, configured } from './check.js';

const SEARCH = {
  name: 'Search',
  essential: false,
  remedy: 'Its address and key are under search in the settings.',
};

export const search = configured(({ loaded: { settings, env } }): Check[] => {
  const engines = enginesIn(settings.search, env);
  if (engines.length === 0) {
    return [
      {
        ...SEARCH,
        run: () => ({ status: 'off', detail: 'The research agent has no search service', remedy: NO_SEARCH }),
      },
    ];
  }
  return engines.map((engine) => ({
    ...SEARCH,
    async run(signal) {
      await searchWeb([engine], { query: 'SolidX', page: 1 }, { env, signal, pacerOf: () => new Pacer() });
      return { status: 'ok', detail: `${engine.name} at ${new URL(engine.url).host} answers` };
    },
  }));
});
