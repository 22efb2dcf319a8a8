import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planUndo, writeChangeset } from '../../src/solidx/changeset/index.js';
import { merge } from '../../src/solidx/changeset/merge.js';
import { writeFiles } from '../support/project.js';
import { tempFolder } from '../support/temp.js';

/** A field such as `email!` is required. Past their names, all fields read alike, as those of real metadata do. */
function metadata(fields, { filler = 0, newline = '\n' } = {}) {
  const names = [...Array.from({ length: filler }, (_, at) => `🙂${at}`), ...fields.split(' ')];
  const entries = names.map((name) => ({
    name: name.replace('!', ''),
    type: 'shortText',
    length: 512,
    required: name.endsWith('!'),
    unique: false,
    index: false,
  }));
  return `\uFEFF${JSON.stringify(entries, null, 2)}\n`.replaceAll('\n', newline);
}

/** Writes each change in turn and then the edit, undoes them all, and gives the file. */
async function undone(versions, edited) {
  const root = tempFolder();
  writeFiles(root, { 'a.json': versions[0] });
  for (const [at, after] of versions.slice(1).entries())
    await writeChangeset({ root }, { summary: [], files: [{ path: 'a.json', before: versions[at], after }] });
  writeFiles(root, { 'a.json': edited });
  for (let undo = await planUndo({ root }); undo; undo = await planUndo({ root }))
    await writeChangeset({ root }, undo);
  return readFileSync(join(root, 'a.json'), 'utf8');
}

test.each([{}, { filler: 2000, newline: '\r\n' }])(
  'an undo finds its own field after an edit moved it, not one that reads alike: %j',
  async (form) => {
    const file = (fields) => metadata(fields, form);
    const versions = ['a b! c d', 'a b! c! d', 'a b! c! d e'].map(file);
    expect(await undone(versions, file('mine a b! c! d e'))).toBe(file('mine a b! c d'));
    expect(await undone(versions, file('b! c! d e'))).toBe(file('b! c d'));
  },
);

test.each(['a b! d', 'a mine! b! c!'])(
  'an undo that cannot tell its own lines in "%s" is refused',
  async (edit) => {
    const versions = ['a b! c d', 'a b! c! d'].map((fields) => metadata(fields));
    await expect(undone(versions, metadata(edit))).rejects.toThrow('would overwrite the edit');
  },
);

test('whichever fields are added, removed or moved by hand, a merge changes its own field or nothing', () => {
  const names = [...'abcdefgh'];
  const cases = [fc.subarray(names), fc.constantFrom(...'abcdef'), fc.shuffledSubarray(names), fc.boolean()];
  let merges = 0;
  const property = fc.property(...cases, (required, subject, kept, isMoved) => {
    const file = (fields, more) =>
      metadata(
        fields
          .map((name) => ((name === subject ? more : required.includes(name)) ? `${name}!` : name))
          .join(' '),
      );
    const [old, edited] = [names.slice(0, 6), isMoved ? kept : kept.toSorted()];
    const merged = merge(file(old, true), file(old, false), file(edited, true));
    if (merged === undefined) return;
    merges++;
    expect(merged).toBe(file(edited, false));
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
  expect(merges).toBeGreaterThan(100);
});

test.each([
  ['\n', '\r\n'],
  ['\r\n', '\n'],
])('an undo keeps the line endings that the file was given since: %j to %j', async (old, newline) => {
  const versions = ['a b c', 'a b c!'].map((fields) => metadata(fields, { newline: old }));
  expect(await undone(versions, metadata('mine a b c!', { newline }))).toBe(
    metadata('mine a b c', { newline }),
  );
});
