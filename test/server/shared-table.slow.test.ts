import { expect, test } from 'vitest';
import { served } from '../support/server.js';
import { storeEnv, withStoreServers } from '../support/stores.js';
import { tempFolder } from '../support/temp.js';

const emptyStore = withStoreServers();

test('projects at one path keep their sessions apart in one DynamoDB table', async () => {
  const [cwd, store] = [tempFolder(), storeEnv(emptyStore('dynamodb'))];
  const serving = (name) => served(() => 'Fine.', { cwd, env: { ...store, ARMATURE_SERVER__PROJECT: name } });
  const shop = await serving('shop');
  const { session_id } = (await shop.api('POST', '/run', { task: 'Hi' })).body;
  const [twin, blog] = await Promise.all([serving('shop'), serving('blog')]);
  expect((await twin.api('GET', '/sessions')).body).toMatchObject([{ session_id }]);
  expect((await blog.api('GET', '/sessions')).body).toEqual([]);
  expect((await blog.api('GET', `/sessions/${session_id}`)).status).toBe(404);
});
