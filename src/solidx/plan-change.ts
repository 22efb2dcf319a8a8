import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../runtime/errors.js';
import { counted } from '../runtime/text.js';
import type { Blueprint } from './blueprint/schema.js';
import { buildCatalog } from './build/index.js';
import { siteOf } from './build/site.js';
import { realPathInside } from './changeset/files.js';
import { CHANGESET_VERSION, type Changeset, type FileChange } from './changeset/types.js';
import { addedFaults, refuseOrNote } from './check/added.js';
import { findGenerator } from './codegen/generator.js';
import { type Job, modelFiles } from './codegen/job.js';
import { planCode } from './codegen/plan.js';
import { changedModels } from './compare.js';
import { excessOf, loadCatalog, type Module } from './metadata/catalog.js';
import { measureJson } from './metadata/json-text.js';
import { serialise } from './metadata/serialise.js';
import { planMigration } from './migrate/plan.js';
import { isHarmless, planSteps } from './migrate/steps.js';
import type { Step } from './migrate/types.js';
import { metadataPath, type Project } from './project.js';
import { codeNotes, renamedNames } from './refactor/leftovers.js';
import { summarise } from './summarise.js';
import { summariseFile } from './summarise-sections.js';

interface PlanOptions {
  /** For a look at a project whose code may not run: the result lacks the code, and is not to be written. */
  withoutCode?: boolean;
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}

const NO_GENERATOR =
  'No backend code was generated, since solid-api has no recent @solidxai/code-builder installed. What remains: run "solidctl seed", then "solidctl generate module -n MODULE". A model with no code at all also gets it if you install the builder and apply the blueprint again.';

/** Everything that a blueprint would change, with the generated code. Writes nothing in the project. */
export async function planChange(
  project: Project,
  blueprint: Blueprint,
  options: PlanOptions = {},
): Promise<Changeset> {
  options.signal?.throwIfAborted();
  // It loads on its own thread while the metadata is built.
  const generator = options.withoutCode ? undefined : findGenerator(project);
  const catalog = loadCatalog(project);
  const build = buildCatalog(catalog, blueprint, siteOf(project, generator !== undefined));
  const models = build.changedModules.flatMap((module) => changedModels(build.refactored, module));

  const job = planCode(project, catalog, build);
  const steps = planSteps(catalog, build);
  const lacksGenerator = !generator && !options.withoutCode;
  if (lacksGenerator) refuseStaleCode(job, steps);
  const needsCode = job.modules.length > 0;
  // The generator has its own thread, so the metadata is written out meanwhile.
  const [code, metadata] = await Promise.all([
    generator && needsCode ? generator.run(job, options) : [],
    metadataChanges(project, build.changedModules),
  ]);
  const written = [...metadata, ...build.files, ...code];
  for (const { path } of written) realPathInside(project.root, path);
  const notes = refuseOrNote(
    'The blueprint',
    addedFaults(project, catalog, build.catalog, written, renamedNames(build)),
    build.notes,
  );
  const rows = await planMigration(project, build.module.name, steps, options);
  const files = [...written, ...rows.files];
  notes.push(...rows.notes, ...codeNotes(project, catalog, build, files));

  const summary = [
    ...build.refactors,
    ...build.changedModules.flatMap((module) => summarise(build.refactored, module)),
    ...rows.summary,
    ...build.files.map(summariseFile),
  ];
  if (code.length > 0) summary.push(`Generate the backend code: ${counted(code.length, 'file')}`);
  const coded = generator ? job.modules : [];
  return {
    version: CHANGESET_VERSION,
    module: build.module.name,
    changedModules: [...new Set([...build.changedModules, ...coded].map(({ name }) => name))],
    changedModels: [
      ...new Set(
        [...models, ...coded.flatMap((module) => module.models)].map(({ model }) => model.singularName),
      ),
    ],
    summary,
    notes:
      needsCode && lacksGenerator ? [...notes, NO_GENERATOR.replace('MODULE', build.module.name)] : notes,
    files,
    migration: rows.migration,
    losesData: rows.losesData,
  };
}

async function metadataChanges(project: Project, modules: Module[]): Promise<FileChange[]> {
  return modules.map(({ name, document, text }) => {
    const after = serialise(document, text);
    const excess = excessOf(measureJson(after), Buffer.byteLength(after));
    if (excess) throw new InputError(`The module ${name} could not be read after this change, as ${excess}.`);
    return { path: metadataPath(project, name), before: text, after };
  });
}

/** Entities that are left behind the metadata would undo the change at the next start, and the values with it. */
function refuseStaleCode({ apiDir, modules, moved }: Job, steps: Step[]): void {
  const works = modules.flatMap(({ name, models }) =>
    models.filter(({ model }) => existsSync(join(apiDir, modelFiles(name, model.singularName).entity))),
  );
  const reshapes = !steps.every(isHarmless) || works.some(({ leaving }) => leaving.length > 0);
  if (
    Object.keys(moved).length > 0 ||
    modules.some(({ removedModels }) => removedModels.length > 0) ||
    (reshapes && works.length > 0)
  )
    throw new InputError(
      'This change needs the entities to change with it, and solid-api has no recent @solidxai/code-builder to do that. Install it, and try again.',
    );
}
