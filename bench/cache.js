// Times a hit of the response cache, from the request to the reply, against the 0.5 ms that SolidState states.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadSources } from './support/sources.js';
import { median } from './support/statistics.js';

const SOLIDSTATE_MS = 0.5;
const HITS = 300;
const OTHER_ENTRIES = 5000;
const REPLY = {
  text: 'word '.repeat(200),
  calls: [],
  finish: 'stop',
  usage: { input: 1, output: 1 },
  cost: 0,
};
const OPTIONS = { signal: new AbortController().signal, onText() {}, onWarning() {} };

/** Each message is 2 kB. */
function requestOf(count) {
  const messages = Array.from({ length: count }, (_, n) => ({
    role: 'user',
    text: `${n} ${'word '.repeat(400)}`,
  }));
  return { system: 'Answer briefly. '.repeat(100), tools: [], messages };
}

export async function run() {
  const { cachedModel, openResponseCache } = await loadSources([
    'src/runtime/context/cached-model',
    'src/stores/response-cache',
  ]);
  const folder = mkdtempSync(join(tmpdir(), 'armature-cache-'));
  const cache = openResponseCache(join(folder, 'responses.db'));
  const model = cachedModel({ id: 'bench/model', generate: async () => REPLY }, cache);

  async function row(name, request, renew, target) {
    await model.generate(request, OPTIONS);
    const times = [];
    for (let n = 0; n < HITS; n++) {
      const asked = renew(request);
      const start = performance.now();
      const { cached } = await model.generate(asked, OPTIONS);
      times.push(performance.now() - start);
      if (!cached) throw new Error('The cache missed.');
    }
    const ours = median(times);
    return {
      name: `Cache hit, ${name}`,
      ours,
      peer: SOLIDSTATE_MS,
      unit: 'ms',
      ratio: SOLIDSTATE_MS / ours,
      target,
    };
  }

  // A conversation grows by a step at a time, and its earlier messages are hashed already.
  const grown = ({ messages, ...rest }) => ({
    ...rest,
    messages: [...messages.slice(0, -2), ...structuredClone(messages.slice(-2))],
  });
  try {
    for (let n = 0; n < OTHER_ENTRIES; n++) await cache.set(`${n}`, JSON.stringify(REPLY), Date.now());
    return [
      await row('a 4 kB request', requestOf(1), structuredClone, 1),
      await row('the next step of a 400 kB conversation', requestOf(200), grown, 1),
      await row('400 kB that the process has not seen', requestOf(200), structuredClone),
    ];
  } finally {
    await cache.close();
    rmSync(folder, { recursive: true });
  }
}
