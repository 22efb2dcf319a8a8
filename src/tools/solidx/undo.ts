import * as z from 'zod';
import { formatTime } from '../../runtime/format.js';
import { counted } from '../../runtime/text.js';
import { defineTool } from '../../runtime/tool.js';
import type { Packed } from '../../solidx/changeset/packed.js';
import type { Undo } from '../../solidx/changeset/types.js';
import { consentToProjectCode } from './consent.js';
import { adviceToStart, PROJECT_LANE, projectFor } from './project.js';

export const NOTHING_TO_UNDO = 'There is no change to undo.';

export const undoTool = defineTool<object, Packed<Undo> | null>({
  name: 'solid_undo',
  description: 'Take back the last change or edit, with its data.',
  schema: z.object({}),
  lane: PROJECT_LANE,
  consent: (_, { folder }) => consentToProjectCode(folder),
  async prepare(_, { folder, signal, onStatus }) {
    const { packPreviewed, planUndo, renderDiff } = await import('../../solidx/changeset/index.js');
    const undo = await planUndo(projectFor(folder), { signal, onProgress: onStatus });
    if (!undo) return { preview: { title: NOTHING_TO_UNDO, risk: 'read' }, data: null };
    return {
      preview: {
        title: `Undo the change of ${formatTime(undo.writtenAt)}: ${counted(undo.files.length, 'file')}`,
        risk: undo.losesData ? 'destructive' : 'write',
        summary: [...undo.summary, ...undo.notes],
        paths: undo.files.map(({ path }) => path),
        detail: { kind: 'diff', text: renderDiff(undo) },
      },
      data: packPreviewed(undo),
    };
  },
  async execute(undo, context) {
    if (!undo) return NOTHING_TO_UNDO;
    await (await import('../../solidx/changeset/index.js')).writePreviewed(projectFor(context.folder), undo);
    const lines = [...undo.summary, ...undo.notes].map((line) => `- ${line}`);
    return [`Restored ${counted(undo.files.length, 'file')}.`, ...lines, '', adviceToStart(context)].join(
      '\n',
    );
  },
});
