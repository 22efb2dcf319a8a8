import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { armatureIn } from '../support/cli.js';
import { tempFolder } from '../support/temp.js';

test("serve prints an address that signs in, and gives a stranger Studio's files and nothing else", async () => {
  const server = (await armatureIn(tempFolder(), [])).run(['serve', '--port', '0']);
  onTestFinished(async () => void (server.kill() && (await server)));
  const [, url, token] = /Studio +(\S+)\/#token=(\S+)/.exec(String(await once(server.stdout, 'data')));
  const status = async (path, headers = {}) => (await fetch(url + path, { headers })).status;
  expect(await status('/api/agent/sessions', { authorization: `Bearer ${token}` })).toBe(200);

  for (const path of ['/', '/studio/main.js', '/studio/style.css', '/studio/icon.svg']) {
    const response = await fetch(url + path);
    expect(response.status, path).toBe(200);
    expect(response.headers.get('content-security-policy')).toMatch(
      /default-src 'none'.*frame-ancestors 'none'/,
    );
    expect(response.headers.get('cache-control')).toBe('no-cache');
    expect(await response.text()).not.toContain(token);
  }
  for (const path of ['/cli.js', '/studio/..%2fcli.js', '/studio/absent.js', '/api/agent/schema']) {
    expect(await status(path), path).toBe(401);
  }
  expect(await status('/', { origin: 'http://localhost:1' })).toBe(403);
});
