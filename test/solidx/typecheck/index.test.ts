import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { typeCheck } from '../../../src/solidx/typecheck/index.js';
import { installTypeScript } from '../../support/code.js';
import { fixtureProject, writeFiles } from '../../support/project.js';

const API = 'solid-api/src';
const SOURCES = {
  [`${API}/a.ts`]: 'export const a: number = 1;\n',
  [`${API}/b.ts`]: "import { a } from './a';\nexport const b: number = a;\n",
  [`${API}/old.ts`]: "export const old: number = 'wrong';\n",
};

function project() {
  const { root, apiDir } = fixtureProject();
  installTypeScript(apiDir);
  writeFiles(root, SOURCES);
  const check = (files, signal = new AbortController().signal) =>
    typeCheck(
      root,
      Object.entries(files).map(([path, after]) => ({ path, before: null, after })),
      signal,
    );
  const faults = async (files) =>
    (await check(files)).errors.map(
      ({ file, line, code }) => `${file?.replace(`${API}/`, '')}:${line} ${code}`,
    );
  return { root, check, faults };
}

it('finds what a change breaks, in its own files and in others', async () => {
  const { faults } = project();
  expect(await faults({ [`${API}/a.ts`]: "export const a = 'text';" })).toEqual(['b.ts:2 2322']);
  expect(await faults({ [`${API}/a.ts`]: null })).toEqual(['b.ts:1 2307']);
  expect(await faults({ [`${API}/new/deep/c.ts`]: '\uFEFF\r\nexport const c = (;' })).toEqual([
    'new/deep/c.ts:2 1109',
  ]);
  expect(
    await faults({
      [`${API}/new/c.ts`]: 'export const c = 3;',
      [`${API}/a.ts`]: "export { c as a } from './new/c';",
    }),
  ).toEqual([]);
});

it('counts an old error neither when it moves nor when its line is edited, but counts its twin', async () => {
  const { faults } = project();
  const old = `${API}/old.ts`;
  expect(await faults({ [old]: "\n\nexport const renamed: number = 'wrong';" })).toEqual([]);
  expect(await faults({ [old]: `const twin: number = 'too';\n${SOURCES[old]}` })).toEqual(['old.ts:1 2322']);
});

it('is never misled by an earlier check, or by a file that changed on disk since', async () => {
  const { root, faults } = project();
  const type = fc.constantFrom('number', 'string');
  const declares = (name) => `export declare const a: ${name};`;
  await fc.assert(
    fc.asyncProperty(type, type, async (saved, proposed) => {
      writeFiles(root, { [`${API}/a.ts`]: declares(saved) });
      expect(await faults({ [`${API}/a.ts`]: declares(proposed) })).toEqual(
        saved === 'number' && proposed === 'string' ? ['b.ts:2 2322'] : [],
      );
    }),
    { seed: 1, numRuns: 25 },
  );
});

it('follows an import to a file that came or went since the last check', async () => {
  const { root, faults } = project();
  const importer = { [`${API}/c.ts`]: "import { d } from './d';\nexport const c: number = d;" };
  writeFiles(root, { [`${API}/d/index.ts`]: 'export const d = 1;', ...importer });
  expect(await faults(importer)).toEqual([]);
  expect(await faults({ [`${API}/d.ts`]: "export const d = 'text';" })).toEqual(['c.ts:2 2322']);
  expect(await faults(importer)).toEqual([]);
  expect(await faults({ [`${API}/d/index.ts`]: null })).toEqual(['c.ts:1 2307']);
});

it('checks each package that the change touches, and says what it could not check', async () => {
  const { root, check } = project();
  const change = { 'solid-api/scripts/x.ts': 'wrong(', 'solid-ui/src/x.tsx': 'export const x: string = 1;' };
  expect(await check(change)).toEqual({
    errors: [],
    notes: [
      'solid-api type-checks with no new error.',
      'solid-api/scripts/x.ts was not type-checked: the tsconfig leaves it out.',
      'solid-ui was not type-checked: TypeScript is not installed there.',
    ],
  });
  installTypeScript(join(root, 'solid-ui'));
  expect((await check(change)).errors).toMatchObject([{ file: 'solid-ui/src/x.tsx', code: 2322 }]);
  expect(await check({ 'README.md': 'text' })).toEqual({ errors: [], notes: [] });
});

it('says so when the compiler cannot run', async () => {
  const { root, check } = project();
  const notes = async () => (await check({ [`${API}/c.ts`]: '' })).notes;
  writeFiles(root, { 'solid-api/node_modules/typescript/index.js': 'throw new Error("half installed")' });
  expect(await notes()).toEqual(['solid-api was not type-checked: half installed.']);
  writeFiles(root, { 'solid-api/node_modules/typescript/package.json': '{ "version": "7.0.0" }' });
  expect(await notes()).toEqual([expect.stringContaining('not type-checked: TypeScript 7.0.0')]);
});

it('stops when interrupted, and works again afterwards', async () => {
  const { check, faults } = project();
  const interrupt = new AbortController();
  const checking = check({ [`${API}/c.ts`]: '' }, interrupt.signal);
  interrupt.abort(new Error('interrupted'));
  await expect(checking).rejects.toThrow('interrupted');
  expect(await faults({ [`${API}/a.ts`]: null })).toHaveLength(1);
});
