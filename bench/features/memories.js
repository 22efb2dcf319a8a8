import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { madeOnce } from '../support/fixtures.js';
import { AGENT_INTERFACES, alike } from '../support/interfaces/index.js';
import { loadSources } from '../support/sources.js';
import { bare } from '../support/tools/scenario.js';

const { LocalEmbedder, openMemoryDatabase, Store, Vectors } = await loadSources([
  'src/memory/embedding/local',
  'src/memory/database',
  'src/memory/store',
  'src/memory/vectors',
]);

const PET = 'The user has a dog named Rex';
const WANTED = 'Refunds need the approval of a manager';
const THINGS = ['Invoices', 'Leads', 'Tickets', 'Orders', 'Reports', 'Contracts', 'Payments'];
const RULES = ['are numbered by year', 'go to the archive in May', 'need a second approval'];
const KINDS = THINGS.length * RULES.length;

const textsOf = (length) =>
  Array.from(
    { length },
    (_, at) => `${THINGS[at % THINGS.length]} of team ${at} ${RULES[at % RULES.length]}`,
  );
const lastAsked = ({ model }) => model.requests.at(-1).messages.at(-1).text;

/** Embedding them all would take minutes, so memories that differ only in a number share a vector. */
async function storeMemories({ home, size, env }) {
  const embedder = new LocalEmbedder({}, { ...process.env, ARMATURE_CACHE: env.ARMATURE_CACHE });
  await embedder.load(() => {});
  const [pet, wanted, ...kinds] = await embedder.embed([PET, WANTED, ...textsOf(KINDS)]);
  await embedder.close();
  const db = openMemoryDatabase(join(home, 'memory.db'));
  const saved = new Store(db).add([PET, WANTED, ...textsOf(size - 2)].map((text) => ({ text })));
  const vectors = new Vectors(db);
  vectors.adopt({ id: embedder.id, dimensions: pet.length });
  vectors.put(
    embedder.id,
    saved.map(({ id }, at) => [id, [pet, wanted][at] ?? kinds[(at - 2) % KINDS]]),
  );
  db.close();
}

const recall = {
  name: 'Three turns that recall',
  sizes: [1000, 10_000],
  unit: 'memories',
  async prepare(place) {
    await madeOnce(`memories-${place.size}`, place.home, () => storeMemories(place));
    Object.assign(place.settings, { memory: { extract: false }, embeddings: { provider: 'local' } });
  },
  model: () => () => 'Done.',
  /** Until a memory is found by its meaning. A headless command goes by keywords. */
  async warmUp(driver, place) {
    for (let tries = 0; place.via !== 'headless'; tries++) {
      assert.ok(tries < 200, 'Nothing is recalled by meaning.');
      await sleep(200);
      await driver.send(`My pet puppy${'!'.repeat(tries)}`);
      if (lastAsked(place).includes(PET)) return;
    }
  },
  through: alike(AGENT_INTERFACES, async (driver) => {
    for (const message of ['Number the invoices', 'Archive old leads', 'Who gives approval for refunds?'])
      await driver.send(message);
  }),
  check: (_, place) => assert.ok(lastAsked(place).includes(WANTED)),
  // Both searches go through an index, and only the five best reach the model.
  growth: 1.5,
};

const importing = {
  name: 'Importing memories, until keywords find them',
  sizes: [10_000, 100_000],
  unit: 'memories',
  prepare({ folder, size }) {
    const lines = textsOf(size).map((text) => JSON.stringify({ text }));
    writeFileSync(join(folder, 'memories.jsonl'), lines.join('\n'));
  },
  through: {
    chat: (driver) => driver.command('/memory import memories.jsonl', 'Imported'),
    headless: (driver) => driver.command(['memory', 'import', 'memories.jsonl']),
  },
  check: ({ text }, { size }) => assert.ok(text.includes(`Imported ${size.toLocaleString('en')} memories`)),
  // The floor fills one index. Armature also checks, masks and hashes each line, and fills a table and two more.
  beside: [
    bare(
      'a bare FTS5 table',
      'index',
      () => ['memories.jsonl'],
      [1 / 4, 1 / 4],
      (count, { size }) => assert.equal(Number(count), size),
    ),
  ],
};

export default [recall, importing];
