import { join, relative } from 'node:path';
import * as z from 'zod';
import { slashed } from '../../config/paths.js';
import { counted } from '../../runtime/text.js';
import { defineTool, type Prepared } from '../../runtime/tool.js';
import type { Packed } from '../../solidx/changeset/packed.js';
import type { FixPlan } from '../../solidx/check/fix.js';
import { PROJECT_LANE, settleChanges } from './project.js';

const MOST_SHOWN = 40;

interface Work {
  path: string | undefined;
  repair: { root: string; changeset: Packed<FixPlan['changeset']> } | null;
}

export const checkTool = defineTool({
  name: 'solid_check',
  description: 'Find faults in the metadata, and between it and the code. fix repairs the plain ones.',
  schema: z.object({ path: z.string().optional(), fix: z.boolean().optional() }),
  lane: PROJECT_LANE,
  async prepare({ path: given, fix }, { folder }): Promise<Prepared<Work>> {
    const path = given || undefined;
    const plan = fix ? await planRepairs(folder, path) : undefined;
    if (!plan || plan.changeset.files.length === 0) {
      const title = `Check ${path ?? 'the project'}`;
      return { preview: { title, risk: 'read' }, data: { path, repair: null } };
    }
    const { root, changeset, diff } = plan;
    const { packPreviewed } = await import('../../solidx/changeset/packed.js');
    return {
      preview: {
        title: `Make ${counted(changeset.summary.length, 'repair')}`,
        risk: 'write',
        summary: changeset.summary,
        paths: changeset.files.map((file) => slashed(relative(folder, join(root, file.path)))),
        detail: { kind: 'diff', text: diff },
      },
      data: { path, repair: { root, changeset: packPreviewed(changeset) } },
    };
  },
  async execute({ path, repair }, { folder }) {
    if (!repair) return report(folder, path);
    const { root, changeset } = repair;
    await (await import('../../solidx/changeset/index.js')).writePreviewed({ root }, changeset);
    const { pathAfter } = await import('../../solidx/check/fix.js');
    const done = `Made ${counted(changeset.summary.length, 'repair')}.`;
    return `${done}\n\n${await report(folder, pathAfter(folder, path, root))}`;
  },
});

async function planRepairs(folder: string, path: string | undefined): Promise<FixPlan & { root: string }> {
  const [{ openTarget }, { planFixes }] = await Promise.all([
    import('../../solidx/check/target.js'),
    import('../../solidx/check/fix.js'),
  ]);
  let target = openTarget(folder, path);
  if (await settleChanges(target.root)) target = openTarget(folder, path);
  return { root: target.root, ...planFixes(target) };
}

async function report(folder: string, path: string | undefined): Promise<string> {
  const [{ openTarget }, { check }, { countFindings, describeFindings, errorsFirst, relativeTo }] =
    await Promise.all([
      import('../../solidx/check/target.js'),
      import('../../solidx/check/index.js'),
      import('../../solidx/check/report.js'),
    ]);
  const target = openTarget(folder, path);
  const findings = errorsFirst(relativeTo(folder, check(target)));
  const cut =
    findings.length > MOST_SHOWN ? ` The first ${MOST_SHOWN} are above; "armature check" lists all.` : '';
  return (
    describeFindings(findings.slice(0, MOST_SHOWN)) +
    countFindings(findings, target.modules.length, 'fix') +
    cut
  );
}
