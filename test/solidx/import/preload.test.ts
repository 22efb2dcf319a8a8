import { createRequire } from 'node:module';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterEach, expect, it, vi } from 'vitest';
import { packagePath } from '../../../src/config/paths.js';
import { fixtureProject, writeFiles } from '../../support/project.js';

const preload = (name) => packagePath('templates', 'import', name);
const require = createRequire(import.meta.url);
const { createRows } = require(preload('create-rows.cjs'));
const { withSharedReads } = require(preload('shared-reads.cjs'));

const serviceWith = (members, modelMetadataRepo = undefined) => ({
  modelMetadataService: { modelMetadataRepo },
  repo: { manager: { connection: { subscribers: [] } }, metadata: { manyToOneRelations: [] } },
  entityManager: {},
  ...members,
});

afterEach(() => vi.useRealTimers());

it('lets an API start whose Nest it cannot find, and stays out of its processes and threads', async () => {
  const cwd = join(fixtureProject().root, 'my api');
  writeFiles(cwd, {
    'main.cjs': `require('node:child_process').fork('job.cjs');
      new (require('node:worker_threads').Worker)('./job.cjs');`,
    'job.cjs': "console.log('ran');",
  });
  const { stdout, stderr } = await execa(process.execPath, ['--require', preload('route.cjs'), 'main.cjs'], {
    cwd,
    env: { NODE_PATH: '' },
  });
  expect(stdout).toBe('ran\nran');
  expect(stderr.match(/one row to a request/g)).toHaveLength(1);
});

it('shares a read within a batch, and leaves every other call as it was', async () => {
  const calls = [];
  const repo = {
    name: 'plain',
    findOne(...args) {
      return calls.push([this.name, ...args]);
    },
  };
  const byName = { where: { singularName: 'lead' } };
  await withSharedReads(serviceWith({}, repo), () => {
    repo.findOne(byName);
    repo.findOne(byName);
    // As TypeORM's withRepository copies it.
    ({ ...repo, name: 'in a transaction' }).findOne(byName);
  });
  repo.findOne(byName, 'more');
  expect(calls).toEqual([
    ['plain', byName],
    ['in a transaction', byName],
    ['plain', byName, 'more'],
  ]);
});

it('answers in time for the first rows, however many are refused', async () => {
  vi.useFakeTimers();
  const refuse = (given) => {
    vi.advanceTimersByTime(200);
    throw given;
  };
  const service = serviceWith({ create: refuse, createMany: refuse });
  const rows = Array.from({ length: 25 }, (_, index) => ({ index }));
  const outcomes = await createRows({ service, together: true, toDto: (row) => row }, rows);
  expect(outcomes).toEqual(rows.slice(0, 4).map((error) => ({ error })));
});
