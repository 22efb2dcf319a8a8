import * as z from 'zod';
import { messageOf } from '../../runtime/errors.js';
import { counted } from '../../runtime/text.js';
import { defineTool } from '../../runtime/tool.js';
import { truthOf } from '../../solidx/blueprint/generous.js';
import { coreJsonSchema } from '../../solidx/blueprint/json-schema.js';
import { applicationSchema } from '../../solidx/blueprint/schema.js';
import type { Packed } from '../../solidx/changeset/packed.js';
import type { Changeset } from '../../solidx/changeset/types.js';
import { consentToProjectCode } from './consent.js';
import { adviceToStart, PROJECT_LANE, projectFor, settledProject } from './project.js';
import { START_SUMMARY, startProject } from './up.js';

/** `dryRun` is for MCP clients, which have no approval to read the change in. The builder is not told of it. */
const schema = z.looseObject({}).transform(({ dryRun, ...application }, context) => {
  const parsed = applicationSchema.safeParse(application);
  if (parsed.success)
    return { ...parsed.data, dryRun: truthOf(dryRun ?? false) !== false, readings: [] as string[] };
  for (const { message, path } of parsed.error.issues) context.addIssue({ code: 'custom', message, path });
  return z.NEVER;
});

export const applyTool = defineTool({
  name: 'solid_apply',
  description:
    'Create or change a module from a blueprint. It adds or updates what it names and leaves the rest alone.',
  schema,
  get parameters() {
    return coreJsonSchema();
  },
  lane: PROJECT_LANE,
  consent: (_, { folder }) => consentToProjectCode(folder),
  async prepare({ start = false, dryRun, more, readings, ...stated }, { folder, signal, onStatus }) {
    const [{ planChange }, { packPreviewed, renderDiff }] = await Promise.all([
      import('../../solidx/plan-change.js'),
      import('../../solidx/changeset/index.js'),
    ]);
    const blueprint = more?.trim()
      ? (await import('../../solidx/blueprint/more.js')).withMore(stated, more)
      : stated;
    const project = await settledProject(folder);
    const changeset = await planChange(project, blueprint, { signal, onProgress: onStatus });
    changeset.notes.unshift(...readings);
    const { module, files, summary, notes } = changeset;
    const data = { changeset: packPreviewed(changeset), start, dryRun };
    if (dryRun) return { preview: { title: `Preview a change to module ${module}`, risk: 'read' }, data };
    if (files.length === 0) {
      const title = start ? START_SUMMARY : `Module ${module} needs no change`;
      return { preview: { title, risk: start ? 'execute' : 'read', summary: notes }, data };
    }
    return {
      preview: {
        title: `Write ${counted(files.length, 'file')} for module ${module}${start ? ', and start it' : ''}`,
        risk: changeset.losesData ? 'destructive' : start ? 'execute' : 'write',
        summary: [...summary, ...notes],
        paths: files.map(({ path }) => path),
        detail: { kind: 'diff', text: renderDiff(changeset) },
      },
      data,
    };
  },
  async execute({ changeset, start, dryRun }, context) {
    if (dryRun) return describeDryRun(changeset);
    const { module, files, summary, notes } = changeset;
    const changed = files.length > 0;
    if (changed) {
      const { writePreviewed } = await import('../../solidx/changeset/index.js');
      await writePreviewed(projectFor(context.folder), changeset);
    }
    const heading = changed
      ? `Wrote ${counted(files.length, 'file')}.`
      : `Module ${module} already matches: nothing changed.`;
    const report = [heading, ...[...summary, ...notes].map((line) => `- ${line}`)].join('\n');
    if (!start) return changed ? `${report}\n\n${adviceToStart(context)}` : report;
    try {
      return `${report}\n\n${await startProject(context)}`;
    } catch (error) {
      context.signal.throwIfAborted();
      return { text: `${report}\n\nThe app did not start. ${messageOf(error)}`, failed: true };
    }
  },
});

function describeDryRun({ files, summary, notes, losesData }: Packed<Changeset>): string {
  const loss = losesData ? ', and lose data' : '';
  const heading = `Nothing was changed. Applied, this would write ${counted(files.length, 'file')}${loss}.`;
  return [heading, ...[...summary, ...notes].map((line) => `- ${line}`)].join('\n');
}
