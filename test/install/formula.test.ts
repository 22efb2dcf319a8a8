import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { packagePath } from '../../src/config/paths.js';
import { writeFiles } from '../support/project.js';
import { tempFolder } from '../support/temp.js';

const HOMEPAGE = 'https://example.com/';
const MANIFEST = JSON.stringify({ version: '3.4.5', license: 'MIT', bin: { one: 'x', two: 'x' } });

async function formulaFor(args, files: object = { 'package/dist/cli.js': '' }) {
  const cwd = tempFolder();
  writeFiles(cwd, { 'package/package.json': MANIFEST, ...files });
  await execa('tar', ['-czf', 'a.tgz', 'package'], { cwd });
  const options = { env: { INIT_CWD: cwd }, reject: false };
  const result = await execa(process.execPath, [packagePath('scripts/formula.js'), ...args], options);
  return { ...result, bytes: readFileSync(join(cwd, 'a.tgz')) };
}

it("takes the version, the commands and the digest from the tarball, not the checkout's", async () => {
  const { stdout, bytes } = await formulaFor(['a.tgz', `${HOMEPAGE}a.tgz`, HOMEPAGE]);
  expect(stdout).toContain(`  homepage "${HOMEPAGE}"
  url "${HOMEPAGE}a.tgz"
  version "3.4.5"
  sha256 "${createHash('sha256').update(bytes).digest('hex')}"
  license "MIT"`);
  expect(stdout).toContain('["one", "two"].each');
});

it('keeps an address as text in Ruby', async () => {
  const { stdout } = await formulaFor(['a.tgz', `${HOMEPAGE}"#{exit}`, HOMEPAGE]);
  expect(stdout).toContain(`url "${HOMEPAGE}\\"\\#{exit}"`);
});

it.each([
  [['a.tgz'], undefined, 'three arguments'],
  [['a.tgz', 'a.tgz', HOMEPAGE], undefined, 'not a whole address'],
  [['missing.tgz', HOMEPAGE, HOMEPAGE], undefined, 'npm pack'],
  [['a.tgz', HOMEPAGE, HOMEPAGE], {}, 'not a built Armature'],
])('refuses %j', async (args, files, cause) => {
  const refusal = { exitCode: 2, stdout: '', stderr: expect.stringContaining(cause) };
  expect(await formulaFor(args, files)).toMatchObject(refusal);
});
