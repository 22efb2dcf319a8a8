import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { locate } from '../../src/tools/filesystem/locate.js';
import { search } from '../../src/tools/filesystem/search.js';
import { editOf, filesystemIn } from '../support/code.js';
import { tempFolder } from '../support/temp.js';

function project(files = {}, options = {}) {
  const outside = tempFolder();
  const root = join(outside, 'app');
  for (const [path, content] of Object.entries({
    'solid-api/package.json': '{}',
    '../private.txt': 'outside',
    ...files,
  })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return {
    root,
    outside,
    ...filesystemIn(root, options),
    read: (path) => readFileSync(join(root, path), 'utf8'),
  };
}

it('reads folders, and a long file in pages that add up to it', async () => {
  const text = Array.from({ length: 3000 }, (_, index) => `line number ${index}`).join('\n');
  const { use } = project({ 'docs/long.txt': text });
  expect(await use({ action: 'read' })).toBe('docs/\nsolid-api/');
  const pages = [];
  for (let line = 1; line; ) {
    const [page, note] = (await use({ action: 'read', path: 'docs/long.txt', line })).split('\n[Lines');
    pages.push(page);
    line = Number(/line: (\d+)/.exec(note)?.[1]);
  }
  expect(pages.length).toBeGreaterThan(2);
  expect(pages.join('\n')).toBe(text);
});

it('searches names and lines as plain text, past packages, binaries and secrets', async () => {
  const { use } = project({
    'src/a.ts': 'one\n  find(Me)\n',
    'src/find(me).md': '',
    'node_modules/x/index.js': 'find(me)',
    'logo.png': 'find(me)\0',
    'solid-api/.env': 'KEY=find(me)',
  });
  expect(await use({ action: 'search', find: 'FIND(me' })).toBe('src/a.ts:2: find(Me)\nsrc/find(me).md');
});

it('searches on past a file that cannot be read, and says so', async () => {
  const { root } = project({ 'a.md': 'Ada', 'b.md': 'İİ Ada', 'solid-ui/.next/c.js': 'Ada' });
  const mayRead = (path) => {
    if (path === 'a.md') rmSync(join(root, path), { force: true });
    return true;
  };
  const options = { signal: new AbortController().signal, mask: (text) => text, mayRead };
  expect(await search(locate(root, '.'), 'ada', options)).toBe(
    'b.md:1: İİ Ada\n[1 path could not be read, such as a.md.]',
  );
});

it('leaves out of a search the files that a rule guards', async () => {
  const rules = [
    { tool: 'filesystem_tool', path: 'payroll', decision: 'reject' },
    { tool: '*', path: 'contracts', decision: 'interrupt' },
  ];
  const { use } = project({ 'payroll/a.csv': 'Ada', 'contracts/a.md': 'Ada', 'team.md': 'Ada' }, { rules });
  expect(await use({ action: 'search', find: 'ada' })).toBe('team.md:1: Ada');
  expect(await use({ action: 'search', find: 'ada', path: 'contracts' })).toBe('contracts/a.md:1: Ada');
});

it('cuts no excerpt through a secret', async () => {
  const secret = 'k3y'.repeat(60);
  const redact = (text) => text.replaceAll(secret, '[redacted]');
  const { use } = project({ 'compose.yaml': `token: ${secret}` }, { redact });
  expect(await use({ action: 'search', find: 'token' })).toBe('compose.yaml:1: token: [redacted]');
});

it('previews a write as a diff, and writes only when executed', async () => {
  const { root, prepare, execute, read } = project();
  const prepared = await prepare(editOf({ path: 'notes/new.md', content: 'hello\n' }));
  expect(prepared.preview).toMatchObject({
    risk: 'write',
    paths: ['notes/new.md'],
    detail: { text: expect.stringContaining('+hello') },
  });
  expect(existsSync(join(root, 'notes'))).toBe(false);
  await execute(prepared);
  expect(read('notes/new.md')).toBe('hello\n');
});

it('writes or edits one file without a list of edits', async () => {
  const { use, read } = project();
  await use({ action: 'write', path: 'a.txt', content: 'one two' });
  await use({ action: 'edit', path: 'a.txt', find: 'one', content: 'three' });
  expect(read('a.txt')).toBe('three two');
});

it('makes one change of several edits, or none if one of them fails', async () => {
  const { root, edit, prepare, execute, read } = project({ 'a.txt': 'one two', 'old.txt': 'x' });
  const edits = [
    { path: 'a.txt', find: 'one', content: 'three' },
    { path: './a.txt', find: 'three two', content: 'four' },
    { path: 'b.txt', content: 'new' },
    { path: 'old.txt', delete: true },
  ];
  await expect(edit(...edits, { path: 'a.txt', find: 'five', content: '' })).rejects.toThrow('None of');
  const prepared = await prepare(editOf(...edits));
  expect(prepared.preview).toMatchObject({
    title: 'Change 3 files',
    summary: ['Edit a.txt', 'Create b.txt', 'Delete old.txt'],
  });
  await execute(prepared);
  expect([read('a.txt'), read('b.txt'), existsSync(join(root, 'old.txt'))]).toEqual(['four', 'new', false]);
});

it("keeps a file's BOM and line ends, and takes the replacement literally", async () => {
  const { use, read } = project({ 'a.ts': '\uFEFFone\r\ntwo\r\nthree\r\n' });
  await use(editOf({ path: 'a.ts', find: 'one\ntwo', content: "$&\n$'" }));
  expect(read('a.ts')).toBe("\uFEFF$&\r\n$'\r\nthree\r\n");
});

it('refuses an edit to a file that changed since the preview', async () => {
  const { root, prepare, execute, read } = project({ 'a.ts': 'one' });
  const prepared = await prepare(editOf({ path: 'a.ts', find: 'one', content: 'two' }));
  writeFileSync(join(root, 'a.ts'), 'one, by hand');
  await expect(execute(prepared)).rejects.toThrow('a.ts');
  expect(read('a.ts')).toBe('one, by hand');
});

it.each([
  [editOf({ path: 'a.ts', find: 'x', content: 'y' }), '2 times'],
  [editOf({ path: 'a.ts', find: 'q', content: 'y' }), 'does not contain'],
  [editOf({ path: 'latin1.txt', find: 'caf', content: 'y' }), 'not UTF-8'],
  [editOf({ path: 'a.ts' }), 'needs "content"'],
  [editOf({ path: 'a.ts', content: 'key = "[redacted]"' }), 'stands for a secret'],
  [editOf({ path: 'solid-api/.env', content: '' }), 'holds secrets'],
  [editOf({ path: 'solid-api/dist/a.entity.js', content: '' }), 'is compiled'],
  [editOf({ path: 'absent.ts', delete: true }), 'There is no absent.ts'],
  [editOf(), 'Give "edits"'],
  [editOf({ path: '.git/hooks/pre-commit', content: '' }), 'private state'],
])('refuses %j', async (args, cause) => {
  const { use } = project({ 'a.ts': 'x x', 'latin1.txt': Buffer.from('café', 'latin1') });
  await expect(use(args)).rejects.toThrow(cause);
});

describe('stays inside the project', () => {
  const linked = () => {
    const made = project({ 'real.txt': 'inside' });
    symlinkSync(made.outside, join(made.root, 'up'));
    symlinkSync(join(made.outside, 'private.txt'), join(made.root, 'file-link'));
    symlinkSync(join(made.outside, 'new.txt'), join(made.root, 'dangling'));
    symlinkSync('real.txt', join(made.root, 'alias'));
    return made;
  };

  it.each(['../private.txt', 'up/private.txt', 'up/new/deep.txt', 'file-link', 'dangling', '../app-two/x'])(
    'refuses %s',
    async (path) => {
      const { use } = linked();
      await expect(use({ action: 'read', path })).rejects.toThrow(/outside the project|leads nowhere/);
      await expect(use(editOf({ path, content: 'x' }))).rejects.toThrow(/outside the project|leads nowhere/);
    },
  );

  it('follows a link that stays inside, and searches through none', async () => {
    const { use, root } = linked();
    expect(await use({ action: 'read', path: join(root, 'alias') })).toBe('inside');
    expect(await use({ action: 'search', find: 'outside' })).toContain('Nothing');
  });
});
