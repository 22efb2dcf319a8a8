import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { trustInstalledCode } from '../../../src/config/trust.js';
import { ServerDatabase } from '../../../src/server/database.js';
import { ApiKeys } from '../../../src/server/keys/keys.js';
import { newSettings } from '../../../src/solidx/platform/configure.js';
import { updateEnv } from '../../../src/solidx/platform/env.js';
import { corePostgres } from '../../support/postgres.js';
import { fixtureProject } from '../../support/project.js';
import { tempFolder } from '../../support/temp.js';

let postgres;
beforeAll(async () => {
  postgres = await corePostgres();
}, 60_000);
afterAll(() => postgres.close());

function keysOf({ folder = tempFolder(), env = { DATABASE_URL: postgres.url }, cacheSeconds = 30 } = {}) {
  const database = new ServerDatabase(folder, env);
  onTestFinished(() => database.close());
  return new ApiKeys(database, { permission: 'mcp:invoke', cacheSeconds });
}

test('accepts a key whose user has the permission, and notes its use', async () => {
  const { key, username, userId, keyId } = await postgres.addKey();
  expect(await keysOf().check(key)).toEqual({
    status: 'accepted',
    holder: { username, userId, keyId, roles: [username], permissions: ['mcp:invoke'] },
  });
  await expect
    .poll(() => postgres.query('SELECT last_used_at FROM ss_user_api_key WHERE id = $1', [keyId]))
    .toEqual([{ last_used_at: expect.any(Date) }]);
});

test.each([
  ['ss_user_api_key SET is_active = false WHERE user_id', 'refused', /revoked/],
  ["ss_user_api_key SET expires_at = '2020-01-01' WHERE user_id", 'refused', /expired/],
  ['ss_user_api_key SET deleted_at = now() WHERE user_id', 'refused', /not known/],
  ['ss_user SET active = false WHERE id', 'refused', /deactivated/],
  ['ss_user SET deleted_at = now() WHERE id', 'refused', /deactivated/],
  ['ss_role_metadata SET deleted_at = now() WHERE id', 'forbidden', /mcp:invoke/],
])('turns a key away after UPDATE %s', async (change, status, reason) => {
  const { key, userId } = await postgres.addKey();
  await postgres.query(`UPDATE ${change} = $1`, [userId]);
  expect(await keysOf().check(key)).toMatchObject({ status, reason: expect.stringMatching(reason) });
});

test('turns away no key, an unknown one, and one with other permissions', async () => {
  const keys = keysOf();
  const { key } = await postgres.addKey({ permissions: ['UserController.findMany'] });
  const checks = await Promise.all([undefined, 'sldx_0', key].map((each) => keys.check(each)));
  expect(checks.map(({ status }) => status)).toEqual(['refused', 'refused', 'forbidden']);
});

test('trusts an accepted key until its time in the cache is up, or a fresh check is asked for', async () => {
  const { key, revoke } = await postgres.addKey();
  const [long, short] = [keysOf(), keysOf({ cacheSeconds: 0.02 })];
  await Promise.all([long.check(key), short.check(key)]);
  await revoke();
  await sleep(40);
  expect((await short.check(key)).status).toBe('refused');
  expect((await long.check(key)).status).toBe('accepted');
  expect((await long.check(key, { fresh: true })).status).toBe('refused');
  expect((await long.check(key)).status).toBe('refused');
});

test('has no keys without a database, before a private one is made, or without the table', async () => {
  const project = fixtureProject();
  const keys = keysOf({ folder: project.root, env: {} });
  expect((await keys.check('sldx_0')).status).toBe('no-keys');
  updateEnv(project, await newSettings('test', {}));
  expect((await keys.check('sldx_0')).status).toBe('no-keys');
  const bare = keysOf({ env: { DATABASE_URL: postgres.url.replace(/\w+$/, 'postgres') } });
  expect((await bare.check(undefined)).status).toBe('no-keys');
});

test('takes the address as solidctl builds it, with the password not escaped', async () => {
  const project = fixtureProject();
  const password = 'p@ss/w#rd?%41';
  updateEnv(project, { DEFAULT_DATABASE_PASSWORD: password });
  await postgres.query(`CREATE ROLE app SUPERUSER LOGIN PASSWORD '${password}'`);
  const env = { DATABASE_URL: postgres.url.replace(/\/\/.*@/, `//app:${password}@`) };
  const { key } = await postgres.addKey();
  expect((await keysOf({ folder: project.root, env }).check(key)).status).toBe('accepted');
});

test("lets no one in while the database is down, but starts a trusted project's private one", async () => {
  const { key } = await postgres.addKey();
  await postgres.stop();
  expect((await keysOf().check(key)).status).toBe('unavailable');
  expect((await keysOf().check(undefined)).status).toBe('unavailable');
  const folder = postgres.project.root;
  expect((await keysOf({ folder, env: {} }).check(key)).reason).toContain('not trusted');
  trustInstalledCode(folder);
  expect((await keysOf({ folder, env: {} }).check(key)).status).toBe('accepted');
  await postgres.stop();
  // solidctl names it in DATABASE_URL.
  expect((await keysOf({ folder }).check(key)).status).toBe('accepted');
});
