import type { Json } from '../../runtime/model.js';
import { readBlueprint } from '../../solidx/blueprint/file.js';
import { recoverChangeset } from '../../solidx/changeset/index.js';
import { planChange } from '../../solidx/plan-change.js';
import { requireProject } from '../../solidx/project.js';
import { refuseUntrustedDatabase, untrustedCode } from '../../tools/solidx/consent.js';
import type { ExitStatus } from '../exit.js';
import { runHeadless } from '../headless.js';
import { type CommonOptions, withApp } from '../options.js';
import { showChange } from '../show-change.js';

export function applyCommand(
  file: string,
  options: CommonOptions & { dryRun?: boolean; up?: boolean },
): Promise<ExitStatus> {
  return withApp(options, async (app) => {
    const blueprint = await readBlueprint(file);
    const project = requireProject(app.folder, {});
    if (options.dryRun) {
      if (!options.yes) refuseUntrustedDatabase(project.root);
      const withoutCode = !options.yes && untrustedCode(project.root).length > 0;
      if (withoutCode)
        console.error(
          `The generated code is left out, as this project's generator is not trusted. See "armature trust", or add --yes.`,
        );
      await recoverChangeset(project);
      const changeset = await planChange(project, blueprint, { withoutCode });
      return showChange(
        changeset,
        `Module ${changeset.module} already matches: nothing would change.`,
        options,
      );
    }
    const session = app.newSession();
    const args = { ...blueprint, start: options.up === true } as Json;
    return runHeadless(session, options, () =>
      session.call(`apply ${file}`, { name: 'solid_apply', args, consented: false }),
    );
  });
}
