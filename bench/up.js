// Times `armature up` and the type check of an edit against the project's own commands, which they run or replace.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { withRunningCrm } from './support/running-crm.js';
import { row, seconds } from './support/solidx.js';

const SERVICE = 'solid-api/src/crm/services/lead.service.ts';

export function run() {
  return withRunningCrm(async (armature, project, firstUp) => {
    const addField = async (name) => {
      const blueprint = { module: 'crm', models: [{ name: 'lead', fields: [{ name, type: 'int' }] }] };
      await armature.writeChangeset(project, await armature.planChange(project, blueprint));
    };
    const unchanged = await seconds(() => armature.up(project));
    await addField('score');
    const ours = await seconds(async () => assert.deepEqual((await armature.up(project)).seeded, ['crm']));
    await addField('rank');
    await armature.stopApi(project);
    const { NODE_COMPILE_CACHE: _, ...env } = armature.appEnvironment(project);
    const inApi = execa({ cwd: project.apiDir, env });
    return [
      { name: 'The first up, with a new database', ours: firstUp, unit: 's' },
      { name: 'Up with no change', ours: unchanged, unit: 's' },
      row('Up after one more field; build, seed and start by hand', ours, await byHand(inApi), 0.9),
      ...(await typeChecks(armature, project, inApi)),
    ];
  });
}

function byHand(inApi) {
  return seconds(async () => {
    await inApi('npm', ['run', 'build']);
    await inApi(process.execPath, ['dist/main-cli.js', 'seed', '--conf', '{"modulesToSeed":["crm"]}']);
    const api = inApi(process.execPath, ['dist/main.js']);
    api.stdout.on('data', (text) => String(text).includes('Listening at') && api.kill());
    await assert.rejects(api, { signal: 'SIGTERM' });
  });
}

async function typeChecks(armature, project, inApi) {
  const before = readFileSync(join(project.root, SERVICE), 'utf8');
  const check = (value, expected) =>
    seconds(async () => {
      const files = [{ path: SERVICE, before, after: `${before}\nexport const most: number = ${value};` }];
      const { errors, notes } = await armature.typeCheck(project.root, files, new AbortController().signal);
      assert.equal(errors.length, expected);
      assert.match(notes[0], /type-checks/);
    });
  const tsc = await seconds(() => inApi('npx', ['tsc', '--noEmit']));
  return [
    row('Type-check a first edit; tsc --noEmit', await check(1, 0), tsc, 0.8),
    row('A later edit, with an error', await check('"one"', 1), tsc, 5),
  ];
}
