import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  packPreviewed,
  planUndo,
  recoverChangeset,
  renderDiff,
  writeChangeset,
  writePreviewed,
} from '../../src/solidx/changeset/index.js';
import { signalOf } from '../support/processes.js';
import { snapshot, writeFiles } from '../support/project.js';
import { tempFolder } from '../support/temp.js';

const change = {
  summary: ['Edit'],
  files: [
    { path: 'a.txt', before: 'one\r\ntwo', after: 'one\r\n2\r\n' },
    { path: 'new/deep/b-metadata.json', before: null, after: '{}' },
    { path: 'c.txt', before: 'gone\n', after: null },
    { path: 'd.txt', before: null, after: 'd\n' },
  ],
};
const AFTER = {
  'a.txt': 'one\r\n2\r\n',
  'd.txt': 'd\n',
  'new/': null,
  'new/deep/': null,
  'new/deep/b-metadata.json': '{}',
};
const visible = (root) => snapshot(root, ['.armature']);

function start() {
  const root = tempFolder();
  writeFiles(root, { 'a.txt': 'one\r\ntwo', 'c.txt': 'gone\n' });
  return { root };
}

test('a change is written, keeps file modes, and leaves a numbered record that git ignores', async () => {
  const project = start();
  chmodSync(join(project.root, 'a.txt'), 0o750);
  await writeChangeset(project, change);
  await writeChangeset(project, { summary: [], files: [{ path: 'd.txt', before: 'd\n', after: 'e' }] });
  const files = snapshot(project.root);
  expect(visible(project.root)).toEqual({ ...AFTER, 'd.txt': 'e' });
  expect(statSync(join(project.root, 'a.txt')).mode & 0o777).toBe(0o750);
  expect(readdirSync(join(project.root, '.armature/changes'))).toEqual(['000001.json', '000002.json']);
  expect(JSON.parse(files['.armature/changes/000001.json'])).toMatchObject({ version: 1, changeset: change });
  expect(files['.armature/.gitignore']).toMatch(/^\/\*\n/);
});

test('the diff has the metadata first, and git applies it to the same result', () => {
  const { root } = start();
  const diff = renderDiff(change);
  execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: root, input: diff });
  expect(diff.split('\n')[1]).toBe('+++ b/new/deep/b-metadata.json');
  expect(visible(root)).toEqual(AFTER);
});

test('a file edited since the preview refuses the whole change, leaving no trace', async () => {
  const project = start();
  writeFiles(project.root, { 'c.txt': 'edited' });
  const before = snapshot(project.root);
  await expect(writeChangeset(project, change)).rejects.toThrow('c.txt changed since the preview');
  expect(snapshot(project.root)).toEqual(before);
});

test('a small change to a large file is stored small, and is written, refused and undone like any other', async () => {
  const project = start();
  const before = Array.from({ length: 50_000 }, (_, at) => `${' '.repeat(20)}"é${at % 9000}"\r\n`).join('');
  const after = before.replace('"é4000"', '"new"');
  const stored = JSON.stringify(packPreviewed({ summary: [], files: [{ path: 'a.txt', before, after }] }));
  expect(stored.length).toBeLessThan(before.length / 20);
  writeFiles(project.root, { 'a.txt': `${before} ` });
  await expect(writePreviewed(project, JSON.parse(stored))).rejects.toThrow('a.txt changed since');

  writeFiles(project.root, { 'a.txt': before });
  await writePreviewed(project, JSON.parse(stored));
  expect(visible(project.root)['a.txt']).toBe(after);
  expect(statSync(join(project.root, '.armature/changes/000001.json')).size).toBeLessThan(before.length / 4);
  writeFiles(project.root, { 'a.txt': `${after}by hand` });
  await writeChangeset(project, await planUndo(project));
  expect(visible(project.root)['a.txt']).toBe(`${before}by hand`);
});

test('a waiting change in a later format is refused before it is read', async () => {
  const later = { version: 2, summary: [], files: [{ path: 'a.txt', pieces: 'of another kind' }] };
  await expect(writePreviewed(start(), later)).rejects.toThrow('This change is in format 2');
});

test('of two writers, one wins and the other is refused', async () => {
  const project = start();
  const results = await Promise.allSettled([
    writeChangeset(project, change),
    writeChangeset(project, change),
  ]);
  expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect(visible(project.root)).toEqual(AFTER);
});

test.each(['../x', 'out/x', 'dangling', '.git/config', '.armature/changes/pending.json'])(
  '%s is not written',
  async (path) => {
    const project = start();
    const outside = tempFolder();
    symlinkSync(outside, join(project.root, 'out'));
    symlinkSync(join(outside, 'missing'), join(project.root, 'dangling'));
    await expect(
      writeChangeset(project, { summary: [], files: [{ path, before: null, after: 'x' }] }),
    ).rejects.toMatchObject({ name: 'InputError' });
    expect(readdirSync(outside)).toEqual([]);
  },
);

test('a write that fails part-way is taken back', async () => {
  const project = start();
  mkdirSync(join(project.root, 'd.txt.armature-tmp'));
  const before = visible(project.root);
  await expect(writeChangeset(project, change)).rejects.toThrow('none of it was');
  expect(visible(project.root)).toEqual(before);
});

test.each([1, 2, 3, 4, 5])('a writer killed at its rename number %i is taken back', async (count) => {
  const project = start();
  const before = visible(project.root);
  const contents = `
    const fs = require('node:fs');
    const rename = fs.renameSync;
    let left = ${count};
    fs.renameSync = (...paths) => (--left === 0 ? process.kill(process.pid, 'SIGKILL') : rename(...paths));
    require('./src/solidx/changeset/write.ts').writeChangeset(${JSON.stringify(project)}, ${JSON.stringify(change)});`;
  expect(signalOf(contents)).toBe('SIGKILL');

  expect(await recoverChangeset(project)).toEqual(count === 1 ? undefined : change);
  expect(visible(project.root)).toEqual(before);
  await writeChangeset(project, change);
  expect(visible(project.root)).toEqual(AFTER);
});
