import { join } from 'node:path';
import { seconds } from './solidx.js';
import { loadSources, root } from './sources.js';

/** Runs `work(armature, project, seconds of the first up)` on a real project that serves examples/crm.yaml. */
export async function withRunningCrm(work) {
  const armature = await loadSources([
    'test/support/solidx',
    'test/support/rows',
    'src/solidx/blueprint/file',
    'src/solidx/plan-change',
    'src/solidx/changeset/index',
    'src/solidx/typecheck/index',
    ...['api', 'env', 'rest', 'up'].map((name) => `src/solidx/platform/${name}`),
  ]);
  const project = await armature.realProject();
  try {
    const blueprint = await armature.readBlueprint(join(root, 'examples/crm.yaml'));
    await armature.writeChangeset(project, await armature.planChange(project, blueprint));
    return await work(armature, project, await seconds(() => armature.up(project)));
  } finally {
    await project.cleanup();
  }
}
