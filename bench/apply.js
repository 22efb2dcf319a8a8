// Times `armature apply` against SolidX's own seed and refresh commands, on one real project.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { modelName, shopBlueprint } from './support/shop.js';
import { loadSolidx, row, seconds } from './support/solidx.js';
import { root } from './support/sources.js';
import { median } from './support/statistics.js';

const MODELS = 20;
const RUNS = 3;
// What the platform's refresh commands spawn; a project of ours has no use for them.
const PEER_TOOLS = [
  '@angular-devkit/schematics-cli@18',
  '@solidstarters/solid-code-builder@1.0.39',
  'typescript@5',
];

export async function run() {
  const armature = await loadSolidx();
  const project = await armature.realProject();
  try {
    await armature.up(project);
    await execa('npm', ['install', '--no-save', '--ignore-scripts', '--prefix', project.root, ...PEER_TOOLS]);
    return [...(await measure(armature, project)), await linearity(armature, project)];
  } finally {
    await project.cleanup();
  }
}

async function measure(armature, project) {
  const code = join(project.apiDir, 'src/shop');
  const remove = (path) => rmSync(path, { recursive: true, force: true });
  const file = join(project.root, 'shop.json');
  const cli = execa({
    cwd: project.root,
    env: { ARMATURE_HOME: join(project.root, 'home') },
    stdin: 'ignore',
  });
  const apply = () => cli(process.execPath, [join(root, 'dist/cli.js'), 'apply', file, '--yes']);
  const applyAfresh = async (content, runs) => {
    writeFileSync(file, JSON.stringify(content));
    const times = [];
    for (let run = 0; run < runs; run++) {
      for (const path of [code, join(project.apiDir, 'module-metadata/shop')]) remove(path);
      times.push(await seconds(apply));
    }
    return times;
  };
  const coldRuns = await applyAfresh(shopBlueprint(MODELS), RUNS + 1);
  const unlikeRuns = await applyAfresh(withNoFieldsAlike(shopBlueprint(MODELS)), RUNS);

  const env = armature.appEnvironment(project);
  const path = [join(project.root, 'node_modules/.bin'), process.env.PATH].join(delimiter);
  const platform = (...args) =>
    execa(process.execPath, ['dist/main-cli.js', ...args], {
      cwd: project.apiDir,
      env: { ...env, PATH: path },
    });
  remove(code);
  const peerModule = await seconds(async () => {
    await platform('seed', '--conf', JSON.stringify({ modulesToSeed: ['shop'] }));
    await platform('refresh-module', '-n', 'shop');
  });
  // Its commands exit with 0 whatever happens.
  if (readdirSync(join(code, 'entities')).length !== MODELS)
    throw new Error('refresh-module did not write every model.');
  // Its CLI starts only once the module is compiled.
  remove(code);
  await apply();
  await execa('npm', ['run', 'build'], { cwd: project.apiDir });
  const peerModel = await seconds(() => platform('refresh-model', '-n', modelName(0)));

  const warmRuns = [];
  for (let run = 0; run <= RUNS; run++) {
    const models = [{ name: modelName(0), fields: [{ name: `extra${run}`, type: 'int' }] }];
    warmRuns.push(
      await seconds(async () =>
        armature.writeChangeset(project, await armature.planChange(project, { module: 'shop', models })),
      ),
    );
  }

  return [
    row(
      'Apply 20 models of 12 fields, first run on a machine; seed + refresh-module',
      coldRuns[0],
      peerModule,
      10,
    ),
    row(
      'Apply 20 models of 12 fields, new process; seed + refresh-module',
      median(coldRuns.slice(1)),
      peerModule,
      10,
    ),
    row('The same, with no two fields alike', median(unlikeRuns), peerModule, 10),
    row('Add one field, warm process; refresh-model', median(warmRuns.slice(1)), peerModel, 25),
  ];
}

/** Plans a rename and a new type in every model of a module, with the code. Linear cost gives a ratio of 1. */
async function linearity(armature, project) {
  const perModel = [];
  for (const count of [50, 400]) {
    const module = `scale${count}`;
    const { models } = shopBlueprint(count, module);
    await armature.writeChangeset(project, await armature.planChange(project, { module, models }));
    const fields = [
      { name: 'sku', renamedFrom: 'code' },
      { name: 'quantity', type: 'decimal' },
    ];
    const change = { module, models: models.map(({ name }) => ({ name, fields })) };
    perModel.push((await seconds(() => armature.planChange(project, change))) / count);
  }
  return row('Plan a refactor of 400 models, for each model; of 50 models', perModel[1], perModel[0], 0.7);
}

/** Fields that differ only in name share one call of the generator, so this is the worst case. */
function withNoFieldsAlike({ module, models }) {
  const described = ({ name, fields }) =>
    fields.map((field) => ({ ...field, description: `${name} ${field.name}` }));
  return { module, models: models.map((model) => ({ ...model, fields: described(model) })) };
}
