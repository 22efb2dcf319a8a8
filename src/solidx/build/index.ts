import type { Blueprint } from '../blueprint/schema.js';
import type { FileChange } from '../changeset/types.js';
import { faultsError } from '../faults.js';
import { type Catalog, copyCatalog, type Module, modelsOf } from '../metadata/catalog.js';
import { sameJson } from '../metadata/json.js';
import { setParent } from './children.js';
import { Draft, listIn } from './draft.js';
import { buildExistingTables, guardExistingTables } from './existing-tables.js';
import { buildFields } from './fields.js';
import { buildInverses } from './inverses.js';
import { auditFields, buildModels } from './models.js';
import { buildModule } from './module.js';
import { buildRefactors } from './refactors.js';
import { finishRefactors, refuseNeededRemovals } from './retype.js';
import { SECTIONS } from './sections/index.js';
import { BARE_SITE, type Site } from './site.js';
import { buildUserKeys } from './user-keys.js';
import { buildViews } from './views.js';

export interface Build extends Pick<Draft, 'origins' | 'refactors' | 'hints'> {
  /** The catalog after the renames and removals, and before all else. */
  refactored: Catalog;
  catalog: Catalog;
  /** The module that the blueprint names. */
  module: Module;
  changedModules: Module[];
  /** Template bodies, React cards and the like. */
  files: FileChange[];
  notes: string[];
}

/** The catalog as the blueprint wants it. It writes nothing, and leaves `catalog` as it was. */
export function buildCatalog(catalog: Catalog, blueprint: Blueprint, site: Site = BARE_SITE): Build {
  const draft = new Draft(catalog, site);
  const module = buildModule(draft, blueprint);
  if (module.unreadable) throw faultsError('The project', [unreadableFault(module)]);

  const specs = buildRefactors(draft, module, blueprint.models ?? []);
  const refactored = draft.refactors.length > 0 ? copyCatalog(draft.catalog) : catalog;
  const models = buildModels(draft, module, specs);
  const fields = models.flatMap((model) => {
    setParent(draft, model);
    return buildFields(draft, model);
  });
  buildInverses(draft, fields);
  buildExistingTables(draft, models, fields);
  buildUserKeys(draft, models);
  finishRefactors(draft);
  guardExistingTables(draft, catalog.modules.flatMap(modelsOf));
  const audited = new Set(models.filter(({ spec }) => spec.audit).map(({ model }) => model));
  for (const placed of draft.models.values()) auditFields(draft, placed, audited.has(placed.model));
  buildViews(draft, models);
  for (const section of SECTIONS) section(draft, module, blueprint);
  refuseNeededRemovals(draft);

  const changedModules = draft.catalog.modules.filter(
    ({ document }, index) => !sameJson(document, catalog.modules[index]?.document),
  );
  draft.faults.push(...changedModules.filter((each) => each.unreadable).map(unreadableFault));
  if (draft.faults.length > 0) throw faultsError('The blueprint', draft.faults);

  // SolidX's seeder or its generator fails on a file without these.
  for (const { document } of changedModules) {
    for (const section of ['roles', 'views', 'actions', 'menus'] as const) listIn(document, section);
  }
  const files = [...draft.files]
    .map(([path, after]) => ({ path, before: site.read(path), after }))
    .filter(({ before, after }) => before !== after);
  const { origins, refactors, hints, notes } = draft;
  return {
    origins,
    refactors,
    hints,
    refactored,
    catalog: draft.catalog,
    module,
    changedModules,
    files,
    notes,
  };
}

function unreadableFault({ name, unreadable }: Module): { place: string; message: string } {
  return {
    place: `${name}-metadata.json`,
    message: `This file cannot be edited (${unreadable}). Mend it first.`,
  };
}
