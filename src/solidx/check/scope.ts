import { type Catalog, type Module, modelsOf } from '../metadata/catalog.js';
import { CORE_MODELS, SYSTEM_FIELDS } from '../metadata/core.js';
import { type Entry, entries, type Field, type Model } from '../metadata/types.js';
import { text } from './issue.js';
import { entriesOf, nameOf, type Section, titleOf } from './sections.js';
import type { Sources } from './sources.js';

const CORE_STORAGE = ['default-filesystem', 'default-aws-s3'];
const IMPLICIT_FIELDS = [...SYSTEM_FIELDS, 'publishedTracker', 'isLatest'];

interface Placed {
  module: Module;
  entry: Entry;
}

export interface ModelField {
  model: Model;
  field: Field;
  /** Such as `Field lead.stage`. */
  title: string;
}

/** What a rule sees: one module, and the names of the whole project. */
export interface Scope {
  module: Module;
  /** The entries and permissions that need no check. `models`, `fields` and `each` leave them out. */
  skipped: ReadonlySet<unknown>;
  models: Model[];
  fields: ModelField[];
  each(section: Section): [entry: Entry, title: string][];
  names: Names;
  /** Absent for a file with no project around it. */
  sources: Sources | undefined;
}

export function scopeOf(
  module: Module,
  names: Names,
  sources: Sources | undefined,
  skipped: Scope['skipped'],
): Scope {
  const each: Scope['each'] = (section) =>
    entriesOf(module, section)
      .filter((entry) => !skipped.has(entry))
      .map((entry) => [entry, titleOf(section, entry)]);
  const models = modelsOf(module).filter((model) => !skipped.has(model));
  const fields = models.flatMap((model) =>
    entries(model.fields).map((field) => ({
      model,
      field,
      title: `Field ${text(model.singularName)}.${text(field.name) || '(unnamed)'}`,
    })),
  );
  return { module, skipped, models, fields, each, names, sources };
}

/** Looks entries up by their exact name, as SolidX does. Each index is built once, when first needed. */
export class Names {
  /** In the order of seeding. */
  readonly modules: Module[];
  /** False while a stand-in takes the place of core, which is then not installed. */
  readonly knowsCore: boolean;
  /** The first model over each table, leaving out children, which share their parent's. */
  readonly tables = new Map<string, Model>();
  /** The names that several models have, so that which is meant cannot be told. */
  readonly contested = new Set<string>();
  /** False if a module's file is unreadable, so that any name may be in it. */
  readonly isComplete: boolean;
  private readonly sections = new Map<Section, Map<string, Placed>>();
  private readonly fields = new Map<Entry, Map<string, Field>>();

  constructor(readonly catalog: Catalog) {
    this.modules = [...new Set([catalog.core, ...catalog.modules])];
    this.knowsCore = catalog.core.document.views !== undefined;
    this.isComplete = catalog.modules.every((module) => !module.unreadable);
    for (const model of this.modules.flatMap(modelsOf).reverse()) {
      if (text(model.tableName) && !model.isChild) this.tables.set(text(model.tableName), model);
      if (this.model(model.singularName) !== model) this.contested.add(text(model.singularName));
    }
  }

  /** The first entry of each name. */
  in(section: Section): Map<string, Placed> {
    let index = this.sections.get(section);
    if (index) return index;
    index = new Map();
    for (const module of this.modules) {
      for (const entry of entriesOf(module, section)) {
        const name = nameOf(section, entry);
        if (name && !index.has(name)) index.set(name, { module, entry });
      }
    }
    this.sections.set(section, index);
    return index;
  }

  /** True only if the name is certainly absent. */
  lacks(section: Section, name: string): boolean {
    if (this.in(section).has(name) || !this.isComplete) return false;
    if (this.knowsCore) return true;
    if (section === 'mediaStorageProviders') return !CORE_STORAGE.includes(name);
    return !CORE_MODELS.includes(section === 'models' ? name : (name.split('-')[0] ?? ''));
  }

  model(name: unknown): Model | undefined {
    return this.in('models').get(text(name))?.entry as Model | undefined;
  }

  targetOf(field: Field | undefined): Model | undefined {
    return this.model(field?.relationCoModelSingularName);
  }

  /** The fields that a path such as `owner.fullName` or `name:asc` passes, as far as they exist. */
  along(start: Model | undefined, path: string): Field[] {
    const fields: Field[] = [];
    if (path === '') return fields;
    let model = start;
    for (const name of path.split(':')[0]?.split('.') ?? []) {
      const field = name && model && this.fieldsOf(model).get(name);
      if (!field) break;
      fields.push(field);
      model = this.targetOf(field);
    }
    return fields;
  }

  /** The model, then its ancestors. */
  lineage(model: Model): Model[] {
    const line = new Set([model]);
    for (const each of line) {
      const parent = each.isChild ? this.model(each.parentModelUserKey) : undefined;
      if (parent) line.add(parent);
    }
    return [...line];
  }

  /** Its own fields and those that it inherits. */
  fieldsOf(model: Model): Map<string, Field> {
    let index = this.fields.get(model);
    if (index) return index;
    const all = this.lineage(model)
      .reverse()
      .flatMap((each) => entries(each.fields));
    index = new Map(all.map((field) => [text(field.name), field]));
    this.fields.set(model, index);
    return index;
  }

  /** True only if the field is certainly absent: all of the model's ancestors are known in full. */
  lacksField(model: Model, name: string): boolean {
    if (this.fieldsOf(model).has(name) || IMPLICIT_FIELDS.includes(name)) return false;
    const lineage = this.lineage(model);
    if (lineage.some((each) => this.contested.has(text(each.singularName)))) return false;
    const root = lineage.at(-1) ?? model;
    if (!Array.isArray(model.fields) || (root.isChild && root.parentModelUserKey)) return false;
    return this.knowsCore || this.in('models').get(root.singularName)?.module !== this.catalog.core;
  }
}
