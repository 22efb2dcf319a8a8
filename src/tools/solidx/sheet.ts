import { basename, resolve } from 'node:path';
import * as z from 'zod';
import { holdsSecrets } from '../../config/secrets.js';
import { InputError } from '../../runtime/errors.js';
import { defineTool, type Prepared, type ToolContext } from '../../runtime/tool.js';
import type { ImportRequest } from '../../solidx/import/plan.js';
import { locate } from '../filesystem/locate.js';
import { PROJECT_LANE, projectFor, settledProject } from './project.js';

const schema = z.object({
  file: z.string(),
  into: z.string().optional(),
  sheet: z.string().optional(),
  map: z.array(z.string()).optional().describe('Column=field'),
  dates: z.enum(['dmy', 'mdy']).optional(),
  decimal: z.enum(['point', 'comma']).optional(),
});

type Work = { blueprint: string } | (ImportRequest & { digest: string });

export const sheetTool = defineTool({
  name: 'solid_sheet',
  description: 'Draft a blueprint from a CSV or xlsx file or, with `into` (a running model), load its rows.',
  schema,
  lane: PROJECT_LANE,
  async prepare({ file: given, into, ...options }, context): Promise<Prepared<Work>> {
    const project = await settledProject(context.folder);
    const { absolute: file, path } = locateSheet(project.root, given, context);
    const sheet = options.sheet || undefined;
    context.onStatus(`Reading ${basename(path)}`);
    if (!into) {
      const { draftFromFile } = await import('../../solidx/import/draft.js');
      return {
        preview: { title: `Draft a blueprint from ${path}`, risk: 'read', paths: [path] },
        data: { blueprint: await draftFromFile(project, { file, sheet }) },
      };
    }
    const { previewImport } = await import('../../solidx/import/load.js');
    const request = { ...options, file, sheet, model: into };
    const { digest, ...words } = await previewImport(project, request, context.signal);
    return { preview: { ...words, risk: 'execute', paths: [path] }, data: { ...request, digest } };
  },
  async execute(work, { folder, signal, onStatus }) {
    if ('blueprint' in work) return work.blueprint;
    const { runImport } = await import('../../solidx/import/load.js');
    return runImport(projectFor(folder), work, { folder, signal, onProgress: onStatus });
  },
});

/** A person may name any file; a model only one inside the project. */
function locateSheet(root: string, given: string, { call, folder }: ToolContext): ReturnType<typeof locate> {
  if (call.run.direct) return { absolute: resolve(folder, given), path: given };
  const located = locate(root, given);
  if (holdsSecrets(located.path)) throw new InputError(`${located.path} holds secrets, not rows.`);
  return located;
}
