import type { FileChange } from '../changeset/types.js';
import { faultsError } from '../faults.js';
import type { Catalog } from '../metadata/catalog.js';
import type { Project } from '../project.js';
import { SEVERITY } from './codes.js';
import { RULES } from './rules/index.js';
import { type ModuleIssue, newIssues, runRules } from './run.js';
import { Sources } from './sources.js';
import { unaffectedParts } from './unaffected.js';

interface AddedFault extends Pick<ModuleIssue, 'code' | 'message' | 'remedy' | 'awaits'> {
  module: string;
  /** False for a warning, and for code that is named before it is written. */
  refuses: boolean;
}

/** The faults of `after` that `before` does not have. The code in `files` counts as written. */
export function addedFaults(
  project: Project,
  before: Catalog,
  after: Catalog,
  files: FileChange[] = [],
  renamed: string[] = [],
): AddedFault[] {
  const skipped = files.some((file) => file.after === null) ? undefined : unaffectedParts(before, after);
  const onDisk = new Sources(project);
  const sources = files.length > 0 ? new Sources(project, files) : onDisk;
  const found = runRules(RULES, after, { sources, skipped });
  if (found.length === 0) return [];
  return newIssues(runRules(RULES, before, { sources: onDisk, skipped }), found, renamed).map(
    ({ module, code, message, remedy, awaits }) => ({
      module: module.name,
      code,
      message,
      remedy,
      awaits,
      refuses: SEVERITY[code] === 'error' && !awaits,
    }),
  );
}

/** Throws if a fault refuses the change, and otherwise gives `notes` with the faults that they do not cover. */
export function refuseOrNote(subject: string, faults: AddedFault[], notes: string[]): string[] {
  const say = ({ message, remedy }: AddedFault): string => `${message} ${remedy}`;
  const refusals = faults.filter(({ refuses }) => refuses);
  if (refusals.length > 0)
    throw faultsError(
      subject,
      refusals.map((fault) => ({ place: fault.module, message: say(fault) })),
    );
  const untold = faults.filter(({ awaits }) => !awaits || !notes.some((note) => note.includes(awaits)));
  return [...notes, ...untold.map(say)];
}
