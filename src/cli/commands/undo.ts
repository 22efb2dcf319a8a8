import { planUndo } from '../../solidx/changeset/index.js';
import { requireProject } from '../../solidx/project.js';
import { refuseUntrustedDatabase } from '../../tools/solidx/consent.js';
import { NOTHING_TO_UNDO } from '../../tools/solidx/undo.js';
import type { ExitStatus } from '../exit.js';
import { runHeadless } from '../headless.js';
import { type CommonOptions, withApp } from '../options.js';
import { showChange } from '../show-change.js';

export function undoCommand(options: CommonOptions & { dryRun?: boolean }): Promise<ExitStatus> {
  return withApp(options, async (app) => {
    const project = requireProject(app.folder, {});
    if (options.dryRun && !options.yes) refuseUntrustedDatabase(project.root);
    if (options.dryRun) return showChange(await planUndo(project), NOTHING_TO_UNDO, options);
    const session = app.newSession();
    return runHeadless(session, options, () =>
      session.call('undo', { name: 'solid_undo', args: {}, consented: false }),
    );
  });
}
