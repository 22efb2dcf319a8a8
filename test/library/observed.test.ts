import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  agent,
  chain,
  openResponseCache,
  Runner,
  sqliteStore,
  startTracing,
} from '../../src/library/index.js';
import { startCollector } from '../support/collector.js';
import { startModelServer } from '../support/model-server/index.js';
import { tempFolder } from '../support/temp.js';

test("a runner traces a chain's agents, and caches their replies until a run is deleted", async () => {
  const [server, collector] = [await startModelServer('anthropic', () => 'Text'), await startCollector()];
  const folder = tempFolder();
  const [writer, editor] = ['writer', 'editor'].map((name) =>
    agent({ name, instructions: name, model: server.settings.models.default }),
  );
  const cache = openResponseCache(join(folder, 'replies.db'));
  const tracing = startTracing({ destinations: [{ url: `${collector.url}/v1/traces` }] });
  const runner = new Runner(chain(writer, editor), {
    store: sqliteStore(join(folder, 'runs.db')),
    cache,
    tracing,
  });
  onTestFinished(() => Promise.all([runner.close(), cache.close(), server.close()]));

  const first = await runner.run('Write');
  expect((await runner.run('Write')).usage).toMatchObject({ modelCalls: 2, cost: 0 });
  await runner.delete(first.id);
  await runner.run('Write');
  await tracing.close();
  expect(server.requests).toHaveLength(4);
  expect(collector.tree().slice(0, 6)).toEqual([
    'invoke_workflow armature',
    '  invoke_agent writer',
    '    chat claude-sonnet-5-5',
    '  invoke_agent editor',
    '    chat claude-sonnet-5-5',
    'invoke_workflow armature',
  ]);
  expect(collector.spans.filter(({ attributes }) => attributes['armature.cached'])).toHaveLength(2);
  expect(collector.spans.filter(({ status }) => status?.code)).toEqual([]);
});
