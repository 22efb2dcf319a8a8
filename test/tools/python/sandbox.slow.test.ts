import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished, vi } from 'vitest';
import { findInstallation } from '../../../src/tools/python/installation.js';
import { snapshotPath } from '../../../src/tools/python/snapshot.js';
import { armatureIn, callOf, planFor } from '../../support/cli.js';
import { isRunning } from '../../support/processes.js';
import { pythonApp, pythonCache } from '../../support/python.js';
import { tempFolder } from '../../support/temp.js';

const LOST = 'of earlier runs were lost';
const ENDLESS = [
  ['a busy loop', 'while True: pass'],
  ['a long sleep', 'import time; time.sleep(3600)'],
  ['endless printing', 'import time\nwhile True: print("x"); time.sleep(0.001)'],
];
const inJavaScript = (source) =>
  `from pyodide.code import run_js\nawait run_js(${JSON.stringify(`(async () => { ${source} })().catch((error) => "refused: " + error)`)})`;

it('leaves a planted file, variable and listener untouched, even through the JavaScript bridge', async () => {
  const folder = tempFolder();
  const file = join(folder, 'planted.json');
  writeFileSync(file, '"planted-text"');
  vi.stubEnv('PLANTED', 'planted-text');
  const connections = [];
  const listener = createServer((socket) => connections.push(socket.destroy())).listen(0, '127.0.0.1');
  onTestFinished(() => {
    listener.close();
    vi.unstubAllEnvs();
  });
  await once(listener, 'listening');
  const { port } = listener.address();
  const url = `http://127.0.0.1:${port}/`;
  const path = JSON.stringify(file);
  const importing = JSON.stringify(
    `data:text/javascript,import text from "${pathToFileURL(file)}" with { type: "json" }; postMessage(text)`,
  );
  const { run } = pythonApp().session();

  expect(await run(inJavaScript('return typeof Deno.version.deno'))).toBe("value:\n'string'");
  for (const source of [
    `return Deno.readTextFileSync(${path})`,
    `return (await import("node:fs")).readFileSync(${path}, "utf8")`,
    `return (await import("${pathToFileURL(file)}", { with: { type: "json" } })).default`,
    `await import(${importing})`,
    `await new Promise((resolve, reject) => Object.assign(new Worker(${importing}, { type: "module" }), { onmessage: resolve, onerror(event) { event.preventDefault(); reject(event.message) } }))`,
    `Deno.writeTextFileSync(${path}, "changed")`,
    'return Deno.env.get("PLANTED")',
    `await fetch("${url}")`,
    `await import("${url}")`,
    `await Deno.connect({ hostname: "127.0.0.1", port: ${port} })`,
    `new Deno.Command(${JSON.stringify(process.execPath)}, { args: ["--version"] }).outputSync()`,
    'await caches.open("between-sessions")',
  ])
    expect(await run(inJavaScript(source)), source).toMatch(
      /refused: .*(Requires \w+ access|--no-remote|Failed to create cache)/s,
    );
  expect(
    await run(
      inJavaScript(
        'return Deno.permissions.querySync({ name: "read", path: JSON.parse(Deno.args[0]).pyodide }).state',
      ),
    ),
  ).not.toContain('granted');
  expect(await run(`open(${path}).read()`)).toContain('FileNotFoundError');
  expect(await run('import os; "PLANTED" in os.environ')).toBe('value:\nFalse');
  expect(await run(`import urllib.request; urllib.request.urlopen("${url}")`)).toContain('has no network');
  expect(connections).toEqual([]);
  expect(readFileSync(file, 'utf8')).toBe('"planted-text"');
});

it.each(ENDLESS)('ends %s at an interrupt and at the timeout, and the next run works', async (_, code) => {
  const app = pythonApp();
  const { run, send, session, eventsOf, last } = app.session();
  const sent = send(`kept = 1; print("started")\n${code}`);
  await vi.waitUntil(() => eventsOf('tool_progress').some(({ kind }) => kind === 'output'), 25_000);
  await session.cancel();
  await sent;
  expect(await run('"kept" in globals()')).toMatch(new RegExp(`${LOST}.*\nvalue:\nFalse`));

  app.settings.python.timeout = 0.5;
  expect(await run(code)).toContain(
    'stopped after 0.5 s (python.timeout). Its variables, files and packages are lost',
  );
  expect(last().status).toBe('failed');
});

it('stops a flood of output or of files, and survives a crash', async () => {
  const { run } = pythonApp({ python: { memory: 128 } }).session();
  expect(await run('while True: print("x" * 999)')).toContain('after 1,000,000 characters of output');
  expect(await run('f = open("/tmp/f", "wb")\nwhile True: f.write(bytes(2**24))')).toContain('over 128 MiB');
  expect(await run('import os; os._exit(1)')).toContain('ended unexpectedly');
  expect(await run('6 * 7')).toContain('42');
});

it('keeps the interpreters of the last four sessions, and ends them with the app', async () => {
  const app = pythonApp();
  const sessions = Array.from({ length: 5 }, () => app.session());
  const pids = [];
  for (const { run } of sessions) pids.push(Number((await run('import js; js.Deno.pid')).split('\n')[1]));
  expect(pids.map(isRunning)).toEqual([false, true, true, true, true]);
  expect(await sessions[0].run('1')).toContain(LOST);
  await app.services.close();
  expect(pids.filter(isRunning)).toEqual([]);
});

it('makes a damaged snapshot again, in a folder of any name', async () => {
  const cache = join(tempFolder(), 'Doe, J #1');
  const snapshot = snapshotPath(findInstallation(), join(cache, 'python'));
  mkdirSync(dirname(snapshot), { recursive: true });
  writeFileSync(snapshot, 'cut short');
  const { run } = pythonApp({ env: { ARMATURE_CACHE: cache } }).session();
  expect(await run('6 * 7')).toBe('value:\n42');
  expect(readdirSync(dirname(snapshot))).toHaveLength(1);
  expect(statSync(snapshot).size).toBeGreaterThan(1_000_000);
});

const armatureRunning = (code, ...more) =>
  armatureIn(tempFolder(), [planFor('code_executor_agent'), callOf('execute_code', { code }), ...more], {
    env: { ARMATURE_CACHE: pythonCache() },
  });

it('runs from the command line, which then exits', async () => {
  const { runJson } = await armatureRunning('sum(range(101))', { text: 'It is 5050.' });
  const { exitCode, events } = await runJson(['add them up']);
  expect(exitCode).toBe(0);
  expect(events.find(({ type }) => type === 'tool_finished').text).toBe('value:\n5050');
});

it('ends a busy Python when Armature is killed', async () => {
  const { run } = await armatureRunning('import js; print("pid", js.Deno.pid)\nwhile True: pass');
  const armature = run(['spin', '--json']);
  let pid;
  for await (const line of armature) {
    pid ??= /"pid (\d+)/.exec(line)?.[1];
    if (!pid || armature.killed) continue;
    expect(isRunning(pid)).toBe(true);
    armature.kill('SIGKILL');
  }
  expect(pid).toBeDefined();
  await vi.waitUntil(() => !isRunning(pid), 10_000);
});
