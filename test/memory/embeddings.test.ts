import Database from 'better-sqlite3';
import { expect, it, onTestFinished, vi } from 'vitest';
import { appWith, found, seed } from '../support/memory.js';

const FACTS = ['Red car', 'Late invoice', 'Small dog'];
const FILLER = Array.from({ length: 1100 }, (_, n) => `Filler${n}`);

it.each([
  ['ollama', {}],
  ['openai', { dimensions: 100 }],
  ['gemini', {}],
  ['gemini', { model: 'gemini-embedding-2' }],
])('searches by meaning through %s %j', async (provider, embeddings) => {
  const { app, server, notices } = await appWith(undefined, { provider, embeddings });
  await seed(app, ...FACTS, ...FILLER);
  expect((await found(app, 'bill'))[0]).toBe('Late invoice');
  expect(await found(app, 'bill', { mode: 'keyword' })).toEqual([]);
  expect([...server.refusals, ...notices]).toEqual([]);
});

it('announces another model, and embeds everything again while keywords serve', async () => {
  const { app, open, folder, notices } = await appWith(undefined, { embeddings: {} });
  await seed(app, ...FACTS);
  const next = open({ model: 'text-embedding-3-large', dimensions: 64 });
  expect(await found(next, 'dog')).toEqual(['Small dog']);
  await next.memory.index(folder);
  expect(notices).toEqual([
    expect.stringMatching(/changed from \S+-small \(256 dimensions\) to \S+-large@64/),
  ]);
  expect(await found(next, 'puppy')).toEqual(['Small dog', expect.anything(), expect.anything()]);
});

it('notices when the same name gives vectors of another size', async () => {
  const { app, server, folder, notices } = await appWith(undefined, { embeddings: {} });
  await seed(app, ...FACTS);
  server.embeddings.dimensions = 128;
  expect(await found(app, 'dog')).toEqual(['Small dog']);
  expect(notices).toEqual([expect.stringMatching(/256 dimensions.*\(128\)/)]);
  await app.memory.index(folder);
  expect((await found(app, 'automobile'))[0]).toBe('Red car');
});

it('keeps the vectors when the new model does not work, and says why keywords serve', async () => {
  const { app, open, server, folder, notices } = await appWith(undefined, { embeddings: {} });
  await seed(app, ...FACTS);
  const broken = open({ model: 'misspelt' });
  await broken.memory.index(folder);
  expect(notices).toEqual([expect.stringMatching(/^Searching by keywords only: .*misspelt/)]);
  expect(await found(broken, 'car')).toEqual(['Red car']);
  server.embeddings.texts.length = 0;
  await app.memory.index(folder);
  expect((await found(app, 'puppy'))[0]).toBe('Small dog');
  expect(server.embeddings.texts).toEqual(['puppy']);
});

it('saves, finds and forgets where SQLite refuses extensions, and says so', async () => {
  const { app, open, folder, notices } = await appWith(undefined, { embeddings: {} });
  await seed(app, ...FACTS);
  const refusal = vi.spyOn(Database.prototype, 'loadExtension').mockImplementation(() => {
    throw new Error('not authorized');
  });
  onTestFinished(() => refusal.mockRestore());
  const plain = open();
  await seed(plain, 'Blue car');
  await plain.memory.forget(['1']);
  expect(await found(plain, 'car')).toEqual(['Blue car']);
  expect(notices).toEqual(['Searching by keywords only: sqlite-vec did not load: not authorized']);
  expect((await plain.memory.describe(folder)).searchedBy).toMatch(/^keywords only: sqlite-vec/);
});
