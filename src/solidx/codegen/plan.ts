import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Build } from '../build/index.js';
import { type Catalog, indexModels, type Module, modelsOf, type PlacedModel } from '../metadata/catalog.js';
import { CORE_MODULE } from '../metadata/core.js';
import { sameJson } from '../metadata/json.js';
import { looseKey } from '../metadata/naming.js';
import { entries, type Field, type Model } from '../metadata/types.js';
import type { Project } from '../project.js';
import { moveModelCode } from '../refactor/code.js';
import { type Job, type ModelJob, type ModuleJob, modelFiles, moduleFile } from './job.js';

const NOT_IN_CODE = ['displayName', 'isUserKey', 'enableAuditTracking', 'selectionStaticValues'];
/** The builder cannot update a field across a change of one of these. */
const SHAPE = [
  'type',
  'relationType',
  'relationCoModelSingularName',
  'relationCreateInverse',
  'computedFieldValueType',
];

/** The least code to generate: the changed fields, and whole models that have no code yet but need it. */
export function planCode(project: Project, before: Catalog, build: Build): Job {
  const renames = build.changedModules.flatMap((module) =>
    modelsOf(module).flatMap((model) => {
      const from = (build.origins.get(model) as Model | undefined)?.singularName ?? model.singularName;
      return from === model.singularName ? [] : { module: module.name, from, to: model.singularName };
    }),
  );
  const moved = moveModelCode(project, renames);
  const exists = (path: string): boolean =>
    path in moved ? moved[path] !== null : existsSync(join(project.apiDir, path));
  const hasCode = (module: Module, model: Model): boolean =>
    exists(modelFiles(module.name, model.singularName).entity);
  const index = indexModels(build.catalog);
  const work = new Map<Module, ModuleJob>();
  const jobFor = (module: Module): ModuleJob => {
    const { name, document } = module;
    const displayName = document.moduleMetadata.displayName ?? name;
    const job = work.get(module) ?? { name, displayName, models: [], removedModels: [] };
    work.set(module, job);
    return job;
  };
  if (!exists(moduleFile(build.module.name))) jobFor(build.module);
  const surviving = new Set(modelsOf(build.module).map((model) => build.origins.get(model)));
  for (const model of before.modules.filter(({ name }) => name === build.module.name).flatMap(modelsOf))
    if (!surviving.has(model) && hasCode(build.module, model)) jobFor(build.module).removedModels.push(model);

  const queue = new Map<Model, PlacedModel>();
  for (const module of [build.module, ...build.changedModules]) {
    for (const model of modelsOf(module))
      if (module === build.module || !sameJson(model, build.origins.get(model)))
        queue.set(model, { module, model });
  }
  for (const { module, model } of queue.values()) {
    const isWritten = hasCode(module, model);
    const job = isWritten
      ? staleCode(build, model)
      : { model, fields: entries(model.fields), retyped: [], leaving: [] };
    if (isWritten && job.fields.length + job.leaving.length === 0) continue;
    jobFor(module).models.push(job);
    // The code imports the classes of its relations' targets.
    for (const field of job.fields) {
      const target = index.get(looseKey(field.relationCoModelSingularName ?? ''));
      if (target && target.module.name !== CORE_MODULE) queue.set(target.model, target);
    }
  }
  if (Object.keys(moved).length > 0) jobFor(build.module);
  return { apiDir: project.apiDir, modules: [...work.values()], moved };
}

function staleCode({ origins }: Build, model: Model): ModelJob {
  const before = origins.get(model) as Model | undefined;
  const successors = new Map(entries(model.fields).map((field) => [origins.get(field), field]));
  // Under soft delete a unique index also covers the deletion mark.
  const reindexes = Boolean(before?.enableSoftDelete) !== Boolean(model.enableSoftDelete);
  const fields = entries(model.fields).filter(
    (field) => affectsCode(origins.get(field) as Field | undefined, field) || (reindexes && field.unique),
  );
  const job: ModelJob = { model, fields, retyped: [], leaving: [] };
  for (const old of entries(before?.fields)) {
    const field = successors.get(old);
    const isRetyped = field && SHAPE.some((key) => (old[key] || false) !== (field[key] || false));
    if (isRetyped) job.retyped.push(field);
    if (!field || isRetyped || field.name !== old.name) job.leaving.push([old, field?.name ?? null]);
  }
  return job;
}

function affectsCode(before: Field | undefined, after: Field): boolean {
  return Object.keys({ ...before, ...after }).some(
    (key) => !NOT_IN_CODE.includes(key) && !sameJson(before?.[key], after[key]),
  );
}
