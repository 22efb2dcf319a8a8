import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, sep } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findInstallation } from '../../../src/tools/python/installation.js';
import { saveOutputs } from '../../../src/tools/python/outputs.js';
import { pythonApp } from '../../support/python.js';
import { tempFolder } from '../../support/temp.js';

const savedIn = (text) => text.split('files saved:\n')[1]?.split('\n') ?? [];
function plant(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

it('runs unasked, and gives stdout, stderr and the last value apart', async () => {
  const { run, eventsOf } = pythonApp().session();
  const code = 'import sys\nprint("é😀", end="")\nprint("careful", file=sys.stderr)\nx = 21\nx * 2';
  expect(await run(code)).toBe('stdout:\né😀\nstderr:\ncareful\nvalue:\n42');
  expect(eventsOf('tool_started')[0].preview).toMatchObject({
    risk: 'read',
    detail: { kind: 'code', text: code },
  });
  expect(await run('x += 1')).toBe('It ran, and printed nothing.');
  expect(await run('import asyncio\nawait asyncio.sleep(0, x)')).toBe('value:\n22');
  expect(await run('asyncio.run(asyncio.sleep(0, "ran"))')).toBe("value:\n'ran'");
  expect(await run('import sqlite3\nsqlite3.connect(":memory:").execute("select 7").fetchone()')).toContain(
    '(7,)',
  );
  expect(await run('print("\\x1b[2Jclean")')).toBe('stdout:\nclean');
});

it("shows only the user's code in a traceback, and keeps its state through mistakes", async () => {
  const { run, last } = pythonApp({ python: { memory: 128 } }).session();
  await run('import json, os, sys, io\ndef load():\n    return json.loads("{")');
  const text = await run('try:\n    load()\nexcept ValueError as error:\n    raise KeyError("k") from error');
  expect(last().status).toBe('failed');
  expect(text).toContain('return json.loads("{")');
  expect(text.match(/File ".*/g)).toEqual([
    'File "<run 2>", line 2, in <module>',
    'File "<run 1>", line 3, in load',
    'File "<run 2>", line 4, in <module>',
  ]);
  for (const [code, outcome] of [
    ['1 +', 'SyntaxError'],
    ['input()', 'EOFError'],
    ['import numpy', `No module named 'numpy'\nA pure-Python package can be named in "packages".`],
    ['sys.exit(3)', 'SystemExit: 3'],
    ['print("early"); exit()', 'stdout:\nearly'],
    ['bytearray(200 * 2**20)', 'MemoryError'],
    ['os.system("true")', 'cannot run programs'],
    ['sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print("wrapped")', 'stdout:\nwrapped'],
    ['sys.stdout = io.TextIOWrapper(sys.stdout.detach()); print("detached")', 'stdout:\ndetached'],
    ['print("closing"); sys.stdout.close()', 'stdout:\nclosing'],
    ['print(load.__name__)', 'stdout:\nload'],
  ])
    expect(await run(code)).toContain(outcome);
});

it('shares neither variables, files nor random numbers between sessions', async () => {
  const app = pythonApp();
  const [one, other] = [app.session(), app.session()];
  const draw = 'import random, uuid\nprint(random.random(), uuid.uuid4())';
  const [first, second] = await Promise.all([one.run(draw), other.run(draw)]);
  expect(new Set([first, second].flatMap((text) => text.split(/\s/).slice(1))).size).toBe(4);
  await one.run('mine = 1; open("/tmp/mine", "w").close()');
  expect(await other.run('import os\n"mine" in globals(), os.path.exists("/tmp/mine")')).toContain(
    '(False, False)',
  );
});

it('copies files in, and hands back new and changed ones without touching the project', async () => {
  const app = pythonApp();
  const { run, folder } = app.session();
  plant(folder, {
    'data/a.csv': '1',
    'data/b.csv': '2',
    'data/.env': 'KEY=1',
    'docs/[id].md': 'x',
    'n.txt': 'old',
  });
  const listing = 'import pathlib\nsorted(str(p) for p in pathlib.Path().rglob("*") if p.is_file())';
  expect(await run(listing, { files: ['data', '**/*.md', join(folder, 'n.txt')] })).toBe(
    "value:\n['data/a.csv', 'data/b.csv', 'docs/[id].md', 'n.txt']",
  );
  const write = 'for name in "n.txt", "data/c.bin": pathlib.Path(name).write_bytes(b"\\xff\\x00w")';
  const saved = savedIn(await run(write, { files: ['n.txt'] }));
  expect(saved).toEqual([expect.stringMatching(/data.c\.bin$/), expect.stringMatching(/n\.txt$/)]);
  for (const path of saved) {
    expect(path.startsWith(join(app.home, 'outputs'))).toBe(true);
    expect([...readFileSync(path)]).toEqual([255, 0, 119]);
  }
  expect(readFileSync(join(folder, 'n.txt'), 'utf8')).toBe('old');
  expect(await run('1')).toBe('value:\n1');
  expect(savedIn(await run(write))).not.toContain(saved[0]);
  expect(await run('open("huge", "wb").truncate(65 * 2**20)')).toContain('1 file not saved');
});

it('refuses secrets, and files that are missing, too large or outside the project', async () => {
  const { run, folder, eventsOf } = pythonApp().session();
  const outside = tempFolder();
  plant(folder, { 'solid-api/.env': 'KEY=1', big: '' });
  plant(outside, { note: '' });
  truncateSync(join(folder, 'big'), 65 * 2 ** 20);
  symlinkSync(join(folder, 'solid-api/.env'), join(folder, 'alias'));
  symlinkSync(outside, join(folder, 'away'));
  for (const [file, cause] of [
    ['solid-api/.env', 'holds secrets'],
    ['alias', 'holds secrets'],
    ['**/.env', 'No file matches'],
    ['missing.csv', 'No file matches'],
    ['big', 'over 64 MiB'],
    ['away/note', 'outside the project'],
    [join(outside, '*'), 'outside the project'],
  ])
    expect(await run('1', { files: [file] })).toContain(cause);
  expect(eventsOf('tool_started')).toEqual([]);
});

it('saves every file inside a new folder, whatever the names', async () => {
  const part = fc.oneof(
    fc.constantFrom(
      '..',
      '.',
      '',
      'a',
      'A',
      'a-2',
      'CON',
      'c:',
      '..\\x',
      'x.',
      'é',
      'e\u0301',
      '😀'.repeat(200),
    ),
    fc.string({ unit: 'binary', maxLength: 300 }),
  );
  const paths = fc.array(fc.array(part, { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(paths, async (paths) => {
    const parent = tempFolder();
    const files = paths.map((parts, index) => ({ path: parts.join('/'), bytes: Buffer.from(String(index)) }));
    const saved = await saveOutputs(parent, files);
    const [run, ...others] = readdirSync(parent);
    expect(others).toEqual([]);
    expect(saved.every((path) => path.startsWith(join(parent, run) + sep))).toBe(true);
    expect(saved.map((path) => readFileSync(path))).toEqual(files.map(({ bytes }) => bytes));
    expect(new Set(saved.map((path) => path.normalize().toLowerCase())).size).toBe(files.length);
  });
  await fc.assert(property, { seed: 5, numRuns: 60 });
});

it('knows when Deno and Pyodide are not installed', () => {
  expect(existsSync(findInstallation().deno)).toBe(true);
  expect(findInstallation(join(tempFolder(), 'package.json'))).toBeUndefined();
});
