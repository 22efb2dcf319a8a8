import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { packagePath } from '../../src/config/paths.js';
import { armatureIn, callOf, planFor } from '../support/cli.js';
import { REAL_EMBEDDINGS } from '../support/embeddings.js';
import { fixtureProject, writeFiles } from '../support/project.js';
import { tempFolder } from '../support/temp.js';
import { startChat } from '../support/terminal.js';

const prefix = realpathSync(mkdtempSync(join(tmpdir(), 'armature install-')));
const installed = join(prefix, 'lib/node_modules/armature');
let packed: string[];

beforeAll(async () => {
  // The build is not repeated under the other tests.
  const pack = await execa('npm', ['pack', '--ignore-scripts', '--json', '--pack-destination', prefix], {
    cwd: packagePath(),
  });
  const [{ filename, files }] = JSON.parse(pack.stdout);
  packed = files.map(({ path }) => path);
  const [sqlite, ...others] = ['better-sqlite3', 'zod', '@types/node'].map(versionOf);
  // better-sqlite3's install script is offered the checkout's binary, which saves compiling it again.
  const system = `node-v${process.versions.modules}-${process.platform}-${process.arch}`;
  const prebuild = join(prefix, `${sqlite.replace('@', '-v')}-${system}.tar.gz`);
  await execa('tar', ['-czf', prebuild, 'build/Release/better_sqlite3.node'], {
    cwd: packagePath('node_modules/better-sqlite3'),
  });
  await execa('npm', ['install', '--global', '--prefix', prefix, `./${filename}`, ...others], {
    cwd: prefix,
    env: { npm_config_better_sqlite3_local_prebuilds: prefix },
  });
});
afterAll(() => rmSync(prefix, { recursive: true, force: true }));

function versionOf(name) {
  return `${name}@${JSON.parse(readFileSync(packagePath('node_modules', name, 'package.json'), 'utf8')).version}`;
}

/** The installed command, found on the PATH as a user's shell finds it. */
async function installedIn(cwd, script = undefined, extra = {}) {
  const PATH = join(prefix, 'bin') + delimiter + process.env.PATH;
  const { env } = await armatureIn(cwd, script, { env: { PATH, ...extra } });
  return { env, run: (...args) => execa('armature', args, { cwd, env, extendEnv: false, stdin: 'ignore' }) };
}

it('holds every file that the program reads, and nothing else', async () => {
  const folders = ['docs', 'examples', 'prompts', 'settings', 'templates'];
  const { stdout } = await execa('git', ['ls-files', ...folders], { cwd: packagePath() });
  const built = globSync('dist/**', { cwd: packagePath(), dot: true });
  const wanted = ['LICENSE', 'README.md', 'package.json', ...stdout.split('\n'), ...built];
  expect(packed.sort()).toEqual(wanted.sort());
});

it('has the licences of what it bundles, none of SolidX, and no CUDA', () => {
  const licences = readFileSync(join(installed, 'dist/THIRD-PARTY-LICENSES.txt'), 'utf8');
  for (const name of ['ink', 'react-dom', 'onnxruntime-web']) expect(licences).toContain(`\n${name} `);
  expect(licences).toContain('Permission is hereby granted');
  expect(licences).not.toMatch(/^@solid|^Licence: .*(GPL|BUSL)/m);
  const builds = globSync('node_modules/@node-llama-cpp/*', { cwd: installed, onlyDirectories: true });
  expect(builds).not.toEqual([]);
  expect(builds.join()).not.toContain('cuda');
});

it('opens the chat', async () => {
  const cwd = tempFolder();
  const { env } = await installedIn(cwd, ['Hello from **here**.']);
  const chat = startChat({ cwd, env, command: [join(prefix, 'bin/armature')] });
  onTestFinished(() => chat.close());
  await chat.ready();
  await chat.send('Hello');
  await chat.waitFor('Hello from here.');
  await chat.send('/quit');
  expect(await chat.exited).toBe(0);
});

it('applies a blueprint, with its code', async () => {
  const { root } = fixtureProject({ builder: true });
  const { run } = await installedIn(root);
  await run('apply', join(installed, 'examples/crm.yaml'), '--yes');
  expect(existsSync(join(root, 'solid-api/src/crm/entities/lead.entity.ts'))).toBe(true);
});

it('runs Python', async () => {
  const script = [
    planFor('code_executor_agent'),
    callOf('execute_code', { code: 'sum(range(101))' }),
    'Done.',
  ];
  const { run } = await installedIn(tempFolder(), script);
  expect((await run('Add them up', '--json')).stdout).toContain('value:\\n5050');
});

it('searches memory by meaning', async () => {
  const { run } = await installedIn(tempFolder(), undefined, REAL_EMBEDDINGS);
  for (const fact of ['The user has a dog', 'Releases go out on Tuesdays']) await run('memory', 'add', fact);
  const { stdout } = await run('memory', 'search', 'my pet', '--by', 'vector', '-k', '1');
  expect(stdout).toContain('has a dog');
});

it('serves Studio', async () => {
  const { run } = await installedIn(tempFolder(), []);
  const server = run('serve', '--port', '0', '--json');
  onTestFinished(async () => void (server.kill() && (await server.catch(() => {}))));
  const [line] = await Promise.race([once(createInterface(server.stdout), 'line'), server]);
  const { url } = JSON.parse(line);
  const page = await (await fetch(url)).text();
  const links = [...page.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, link]) => new URL(link, url));
  expect(links.join()).toContain('main.js');
  for (const link of links) expect((await fetch(link)).status, String(link)).toBe(200);
});

it('is a library, with types', async () => {
  const cwd = join(prefix, 'lib');
  writeFiles(cwd, {
    'use.mts': `
      import { END, Runner, START, StateGraph, sqliteStore } from 'armature';
      import * as z from 'zod';
      const graph = new StateGraph({ schema: z.object({ n: z.number() }) })
        .addNode('double', ({ n }) => ({ n: n * 2 })).addEdge(START, 'double').addEdge('double', END);
      const runner = new Runner(graph.compile(), { store: sqliteStore('runs.db') });
      // @ts-expect-error
      () => runner.run({ n: 'one' });
      console.log(String((await runner.run({ n: 21 })).state.n));
      await runner.close();`,
  });
  const tsc = packagePath('node_modules/typescript/bin/tsc');
  await execa('node', [tsc, '--strict', '--module', 'nodenext', '--types', 'node', 'use.mts'], { cwd });
  expect((await execa('node', ['use.mjs'], { cwd })).stdout).toBe('42');
});
