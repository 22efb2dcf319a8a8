import { cacheFolder } from '../../config/paths.js';
import { CATALOG, downloadSize, isInstalled, listed } from '../../providers/local/catalog.js';
import type { Option } from '../components/picker.js';
import { shortPath } from '../text/paths.js';

export interface Offer {
  note: string;
  /** Those that can be had come first. */
  options: Option<string>[];
}

/** What choosing a local model would download, if anything. */
export function downloadNote(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const model = listed(name);
  return model && !isInstalled(model, env) ? `downloads ${downloadSize(model)}` : undefined;
}

/** Throws if no local model can run here. */
export async function localOffer(env: NodeJS.ProcessEnv, wanted: string): Promise<Offer> {
  (await import('../../providers/local/engine.js')).requireLibrary();
  const { obstacleTo } = await import('../../providers/local/weights.js');
  const models = await Promise.all(
    CATALOG.map(async (model) => ({ name: model.name, obstacle: await obstacleTo(model, env) })),
  );
  const rank = ({ name, obstacle }: (typeof models)[number]): number =>
    name === wanted ? 0 : obstacle ? 2 : 1;
  const obstacles = models.flatMap(({ name, obstacle }) => (obstacle ? `Not ${name}: ${obstacle}.` : []));
  return {
    note: [
      `It is downloaded once, to ${shortPath(cacheFolder(env))}, and is slower and less able than a hosted model.`,
      "Or type the path of a GGUF file or a model's folder.",
      ...obstacles,
    ].join(' '),
    options: models
      .sort((a, b) => rank(a) - rank(b))
      .map(({ name }) => ({ label: name, note: downloadNote(name, env) ?? 'installed', value: name })),
  };
}
