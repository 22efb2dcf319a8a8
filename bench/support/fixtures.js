import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { shopBlueprint } from './shop.js';
import { loadSources } from './sources.js';

const armature = await loadSources([
  'test/support/project',
  'test/support/long-session',
  'src/config/trust',
  'src/stores/index',
]);
const kept = new Map();

/** Runs `make` once for a key. Later it copies what that wrote in `folder`, and gives the same result. */
export async function madeOnce(key, folder, make) {
  const copy = join(process.env.ARMATURE_HOME, 'fixtures', key);
  if (existsSync(copy)) {
    cpSync(copy, folder, { recursive: true, preserveTimestamps: true });
  } else {
    kept.set(key, await make());
    mkdirSync(copy, { recursive: true });
    cpSync(folder, copy, { recursive: true, preserveTimestamps: true });
  }
  return kept.get(key);
}

/** A project with the real code generator and no platform. It has `shopBlueprint(models)`, applied, unless that is 0. */
export function generatedProject({ folder }, models) {
  return madeOnce(`project-${models}`, folder, async () => {
    const project = armature.writeProject(folder, { builder: true });
    armature.trustInstalledCode(folder);
    if (models > 0) await armature.apply(project, shopBlueprint(models));
    return project;
  });
}

/** Stores a session whose turns are "Question N" and "Answer N…", and makes it the place's. See `storeLongSession`. */
export async function longSession(place, messages, options = {}) {
  const all = { turns: messages / 2, owner: ownerFor(place), ...options };
  place.session = await madeOnce(`session-${Object.entries(all).join('-')}`, place.home, () =>
    armature.storeLongSession(place.home, place.folder, all),
  );
}

/** Stores sessions of one turn with one tool call, titled "Request N". Gives their ids, the oldest first. */
export function storedSessions(place, count) {
  const options = { count, owner: ownerFor(place) };
  return madeOnce(`sessions-${Object.values(options).join('-')}`, place.home, () =>
    armature.storeManySessions(place.home, place.folder, options),
  );
}

/** A server shows its token only the sessions that the token began. */
function ownerFor({ via }) {
  return ['websocket', 'rest'].includes(via) ? 'token' : undefined;
}
