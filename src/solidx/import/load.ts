import { basename, relative } from 'node:path';
import { InputError, messageOf } from '../../runtime/errors.js';
import { counted, visibleText } from '../../runtime/text.js';
import { withLock } from '../lock.js';
import { statePath } from '../platform/state.js';
import type { Project } from '../project.js';
import { type ImportPlan, type ImportRequest, planImport, type Refused } from './plan.js';
import { saveRefused } from './refused-file.js';
import { send } from './send.js';

const REFUSALS_SHOWN = { preview: 5, result: 50 };
const PROGRESS_EVERY_MS = 200;
const ROWS_WORTH_A_BATCH = 500;

interface Run {
  signal: AbortSignal;
  onProgress(text: string): void;
}

interface Outcome {
  loaded: number;
  present: number;
  refused: Refused[];
}

export async function previewImport(
  project: Project,
  request: ImportRequest,
  signal: AbortSignal,
): Promise<{ title: string; summary: string[]; digest: string }> {
  const plan = await planImport(project, request, signal);
  const { sheet, sources, ignored, model } = plan;
  const { ready, refused, waiting, present } = plan.sort(sheet.rows);
  const summary = [
    ...sheet.notes,
    ...sources.map(({ column, field, targets }) => {
      const kind = targets ? `${targets.model}, by its ${targets.key}` : field.type;
      return `${column.title} → ${field.name} (${kind})`;
    }),
    ...describeIgnored(ignored),
    ...describeTable(plan, present, ready.length),
    ...(waiting.length > 0
      ? [`Sent once the ${model} that they point at is there: ${counted(waiting.length, 'row')}.`]
      : []),
    ...(plan.inBatches || ready.length < ROWS_WORTH_A_BATCH
      ? []
      : [
          `Rows go one to a request, which is slow. Batches need an API that "armature up" started, and a controller whose create is as generated.`,
        ]),
    ...describeRefused('Refused already', refused, REFUSALS_SHOWN.preview),
  ];
  const amount = `${waiting.length > 0 ? 'up to ' : ''}${counted(ready.length + waiting.length, 'row')}`;
  return {
    title: `Load ${amount} of ${basename(request.file)} into ${model}`,
    summary,
    digest: sheet.digest,
  };
}

/** Looks at the table again under a lock, since it may have changed while the preview waited. */
export function runImport(
  project: Project,
  request: ImportRequest & { digest: string },
  run: Run & { folder: string },
): Promise<{ text: string; failed: boolean }> {
  return withLock(statePath(project, 'import'), run, async () => {
    run.onProgress(`Checking the rows of ${basename(request.file)}`);
    const plan = await planImport(project, request, run.signal);
    if (plan.sheet.digest !== request.digest) {
      throw new InputError(`${basename(request.file)} has changed since its preview. Import it again.`);
    }
    const { loaded, present, refused } = await loadRows(plan, run);
    refused.sort((a, b) => a.row.number - b.row.number);
    const lines = [
      `Loaded ${counted(loaded, 'row')} into ${plan.model}.`,
      ...describeTable(plan, present, loaded),
      ...plan.sheet.notes,
      ...describeIgnored(plan.ignored),
      ...describeRefused('Refused', refused, REFUSALS_SHOWN.result),
    ];
    if (refused.length > 0) {
      try {
        const saved = relative(run.folder, saveRefused(request.file, plan, refused));
        lines.push(
          '',
          `${saved} has each refused row with its reason. Mend them there, and import that file in the same way.`,
        );
      } catch (error) {
        lines.push('', `The refused rows could not be saved (${messageOf(error)}). Mend them in the sheet.`);
      }
    }
    return { text: visibleText(lines.join('\n')), failed: refused.length > 0 };
  });
}

async function loadRows(plan: ImportPlan, { signal, onProgress }: Run): Promise<Outcome> {
  const outcome: Outcome = { loaded: 0, present: 0, refused: [] };
  const ownTargets = plan.sources.flatMap(({ targets }) => (targets?.model === plan.model ? [targets] : []));
  let reportedAt = 0;
  const report = (): void => {
    if (Date.now() - reportedAt < PROGRESS_EVERY_MS) return;
    reportedAt = Date.now();
    const done = outcome.loaded + outcome.present + outcome.refused.length;
    onProgress(
      `Loading ${plan.model}: ${done.toLocaleString('en-US')} of ${counted(plan.sheet.rows.length, 'row')}`,
    );
  };

  // Rows that point at other rows of the sheet go in later rounds.
  for (let rows = plan.sheet.rows; ; ) {
    const { ready, refused, waiting, present } = plan.sort(rows);
    outcome.present += present;
    outcome.refused = outcome.refused.concat(refused, ready.length === 0 ? waiting : []);
    if (ready.length === 0) return outcome;
    try {
      for await (const sent of send(plan, ready, signal)) {
        const loaded = sent.filter((each) => 'record' in each);
        plan.present.remember(loaded);
        for (const targets of ownTargets) {
          for (const { record } of loaded) targets.add(record[targets.key], record.id);
        }
        outcome.loaded += loaded.length;
        for (const { row, refusal } of sent.filter((each) => 'refusal' in each))
          outcome.refused.push({ row, reason: `SolidX refused it: ${refusal}` });
        report();
      }
    } catch (cause) {
      signal.throwIfAborted();
      throw new Error(
        `${messageOf(cause)} The import stopped after ${counted(outcome.loaded, 'row')}, and any that its last request saved. Run it again to load the rest; it skips the rows that are there.`,
        { cause },
      );
    }
    rows = waiting.map(({ row }) => row);
  }
}

function describeTable({ present: { others } }: ImportPlan, present: number, added: number): string[] {
  return [
    ...(present > 0 ? [`Already in the table, and not sent again: ${counted(present, 'row')}.`] : []),
    ...(others > 0 && added > 0
      ? [
          `The table has ${counted(others, 'other record')}. A row that differs from one is a new record, never an update.`,
        ]
      : []),
  ];
}

function describeIgnored(ignored: ImportPlan['ignored']): string[] {
  const columns = ignored.map(({ column, reason }) => `${column.title} (${reason})`);
  return columns.length > 0 ? [`Ignored: ${columns.join(', ')}.`] : [];
}

function describeRefused(heading: string, refused: Refused[], most: number): string[] {
  if (refused.length === 0) return [];
  return [
    `${heading}: ${counted(refused.length, 'row')}.`,
    ...refused.slice(0, most).map(({ row, reason }) => `- Row ${row.number}: ${reason}`),
    ...(refused.length > most ? [`- and ${(refused.length - most).toLocaleString('en-US')} more`] : []),
  ];
}
