import * as z from 'zod';
import { digestOf, grantTrust, isTrusted } from '../../config/trust.js';
import { judge } from '../../runtime/clearance.js';
import { InputError } from '../../runtime/errors.js';
import type { Decision } from '../../runtime/policy.js';
import { secretsOf } from '../../runtime/secrets.js';
import { defineTool, type Prepared, type ToolContext } from '../../runtime/tool.js';
import { isGuidance } from '../skills/files.js';
import { consentToProjectCode, untrustedCode } from '../solidx/consent.js';
import { PROJECT_LANE, projectFor, settledProject } from '../solidx/project.js';
import { draftFiles, loadDraft, NO_DRAFT, saveDraft } from './draft.js';
import { locate } from './locate.js';
import type { Change } from './prepare-change.js';
import { FILE_LIMIT, pageOf, readPath } from './read.js';

const MAX_EDITS = 200;
const LONGEST_SEARCH = 1000;

const edit = z.object({
  path: z.string(),
  find: z.string().optional().describe('Exact text that occurs once. Omit to write the whole file'),
  content: z.string().max(FILE_LIMIT).optional(),
  delete: z.boolean().optional(),
});
const schema = z.object({
  action: z.enum(['read', 'search', 'write', 'edit', 'discard']),
  path: z.string().optional().describe("A file or folder, from the project's root"),
  line: z.number().int().min(1).optional().describe('read: the first line'),
  find: z.string().optional().describe('search: plain text'),
  content: edit.shape.content.describe('write: the whole file'),
  edits: z.array(edit).max(MAX_EDITS).optional(),
});

type Job =
  | { action: 'read'; path: string; line: number | undefined }
  | { action: 'search'; path: string; find: string }
  | { action: 'discard' }
  | Change;

export const filesystemTool = defineTool<z.infer<typeof schema>, Job>({
  name: 'filesystem_tool',
  description:
    "Read, search or edit the project's files. Put all of a feature's edits in one call: they are type-checked together.",
  schema,
  lane: PROJECT_LANE,
  consent: ({ action }, { folder }) =>
    action === 'write' || action === 'edit' ? consentToProjectCode(folder) : undefined,
  async prepare({ action, path: given = '.', line, find, content, edits = [] }, context) {
    const { root } = await settledProject(context.folder);
    if (action === 'write' || action === 'edit') {
      const own = content === undefined ? [] : [{ path: given, find, content }];
      return (await import('./prepare-change.js')).prepareChange(root, [...own, ...edits], context);
    }
    if (action === 'discard')
      return { preview: { title: 'Discard the draft', risk: 'read' }, data: { action } };
    const { path } = locate(root, given);
    const reading = (title: string, data: Job): Prepared<Job> => ({
      preview: { title, risk: 'read', paths: [path] },
      data,
    });
    if (action === 'read') return reading(`Read ${path}`, { action, path, line });
    if (!find || find.length > LONGEST_SEARCH)
      throw new InputError(`search needs "find", of up to ${LONGEST_SEARCH} characters.`);
    return reading(`Search ${path} for "${find}"`, { action, path, find });
  },
  async execute(job, context) {
    const project = projectFor(context.folder);
    if (job.action === 'read') return read(project.root, job.path, job.line, context);
    if (job.action === 'search') {
      const options = {
        signal: context.signal,
        mask: secretsOf(context.turn).mask,
        mayRead: readableUnder(job.path, context),
      };
      return (await import('./search.js')).search(locate(project.root, job.path), job.find, options);
    }
    if (job.action === 'discard') {
      await saveDraft(context, await loadDraft(context), NO_DRAFT);
      return 'The draft is gone. None of it was written.';
    }
    const { writeChangeset } = await import('../../solidx/changeset/index.js');
    await writeChangeset(project, { summary: job.summary, files: job.files });
    if (context.approvedBy) keepTrust(project.root, job.files);
    return [`Saved ${job.files.map(({ path }) => path).join(', ')}.`, ...job.notes].join('\n');
  },
});

/** A search is judged by its folder, so a file in it that the policy guards more closely is left out. */
function readableUnder(folder: string, { turn, call }: ToolContext): (path: string) => boolean {
  const decisionOn = (path: string): Decision =>
    judge(turn, call, { title: '', risk: 'read', paths: [path] }).decision;
  const cleared = ['allow', decisionOn(folder)];
  return (path) => cleared.includes(decisionOn(path));
}

/** A person has read this diff. That covers the whole file only if it is new, or the rest was trusted already. */
function keepTrust(root: string, files: Change['files']): void {
  for (const { path, before, after } of files) {
    if (after === null || !isGuidance(path)) continue;
    if (before === null || isTrusted(root, path, { content: before }))
      grantTrust(root, { [path]: digestOf(after) });
  }
}

async function read(
  root: string,
  path: string,
  line: number | undefined,
  context: ToolContext,
): Promise<string> {
  // Code that is read is usually edited next, and the compiler can load while the model writes.
  if (untrustedCode(root).length === 0)
    (await import('../../solidx/typecheck/index.js')).warmTypeCheck(root, path);
  const drafted = (await draftFiles(root, await loadDraft(context), context)).get(path);
  if (!drafted) return readPath(locate(root, path), line);
  if (drafted.after === null) return `Your draft deletes ${path}.`;
  return `[As in your draft, which is not written yet.]\n${pageOf(path, drafted.after, line)}`;
}
