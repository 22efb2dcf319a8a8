import { Names } from '../check/scope.js';
import { choices, type Fault, someOf } from '../faults.js';
import {
  type Catalog,
  copyCatalog,
  findModel,
  indexModels,
  type ModelIndex,
  type Module,
  modelsOf,
  type PlacedModel,
} from '../metadata/catalog.js';
import { CORE_MODULE } from '../metadata/core.js';
import { looseKey } from '../metadata/naming.js';
import { entries, type Field, type Model } from '../metadata/types.js';
import type { RowHints } from '../migrate/types.js';
import { References } from '../refactor/references.js';
import type { Site } from './site.js';

/** A private copy of the catalog, which each section of a blueprint edits, and what they have to say. */
export class Draft {
  readonly catalog: Catalog;
  readonly models: ModelIndex;
  readonly faults: Fault[] = [];
  private readonly remarks = new Set<string>();
  private readonly spellings = new Set<string>();
  /** The models and fields that this blueprint makes, which therefore hold no data yet. */
  readonly added = new Set<Model | Field>();
  /** Names that were refused, so that a mention of one is not reported as a second fault. */
  readonly refused = new Set<string>();
  /** For each model and field that was there before, its untouched original. */
  readonly origins = new Map<Model | Field, Model | Field>();
  /** The renames and removals, in words. */
  readonly refactors: string[] = [];
  /** What the blueprint says of the values that a field's rows already hold. */
  readonly hints = new Map<Field, RowHints>();
  /** The models whose user key was removed. */
  readonly keyless = new Set<Model>();
  /** The removed fields that a rule or a computation depended on. */
  readonly needed: { model: Model; field: Field }[] = [];
  /** The tables of the models that were there before. */
  readonly tables: Set<string>;
  private foundReferences: References | undefined;

  /** The other files that it writes, by their path in the project; null deletes one. */
  readonly files = new Map<string, string | null>();

  constructor(
    catalog: Catalog,
    readonly site: Site,
  ) {
    const { modules } = catalog;
    this.catalog = copyCatalog(catalog);
    this.models = indexModels(this.catalog);
    this.tables = new Set(modules.flatMap(modelsOf).map((model) => model.tableName ?? ''));
    const partsOf = (module: Module): (Model | Field)[] =>
      modelsOf(module).flatMap((model) => [model, ...entries(model.fields)]);
    const originals = modules.flatMap(partsOf);
    for (const [index, copy] of this.catalog.modules.flatMap(partsOf).entries())
      this.origins.set(copy, originals[index] as Model | Field);
  }

  /** Found when first needed, since most blueprints only add. */
  get references(): References {
    this.foundReferences ??= new References(new Names(this.catalog));
    return this.foundReferences;
  }

  get everyModule(): Module[] {
    return [this.catalog.core, ...this.catalog.modules];
  }

  get notes(): string[] {
    const spelling = this.spellings.size > 0 ? [`Read ${someOf([...this.spellings])}.`] : [];
    return [...spelling, ...this.remarks];
  }

  read(path: string): string | null {
    return this.files.has(path) ? (this.files.get(path) ?? null) : this.site.read(path);
  }

  fault(place: string, message: string): undefined {
    this.faults.push({ place, message });
  }

  note(message: string): void {
    this.remarks.add(message);
  }

  noteSpelling(given: string, used: string): void {
    if (given !== used) this.spellings.add(`"${given}" as ${used}`);
  }

  /** One of the project's models, or `user`. */
  requireModel(place: string, name: string): PlacedModel | undefined {
    const isUsable = ({ module, model }: PlacedModel): boolean =>
      module.name !== CORE_MODULE || model.singularName === 'user';
    const found = findModel(this.models, name);
    if (found && isUsable(found)) return found;
    if (this.refused.has(looseKey(name))) return undefined;
    const known = [...this.models.values()].filter(isUsable).map(({ model }) => model.singularName);
    return this.fault(
      place,
      `The project has no model "${name}"; add it to the blueprint. ${choices(name, known)}`,
    );
  }

  /** The value that `given` spells, among `valid` and their synonyms. */
  choose<T extends string>(
    place: string,
    given: string,
    valid: readonly T[],
    synonyms: Record<string, T> = {},
  ): T | undefined {
    const key = looseKey(given);
    const chosen =
      valid.find((word) => looseKey(word) === key) ??
      (Object.hasOwn(synonyms, key) ? synonyms[key] : undefined);
    if (!chosen) return this.fault(place, `"${given}" is not known here. ${choices(given, valid)}`);
    this.noteSpelling(given, chosen);
    return chosen;
  }
}

/** Sets what was given. An absent flag already means false, so `false` does not add one. */
export function assign(target: Record<string, unknown>, values: Record<string, unknown>): void {
  for (const [key, value] of Object.entries(values)) {
    if (value === undefined || (value === false && !target[key])) continue;
    target[key] = value;
  }
}

/** The list under `key`, made if the file lacks it. */
export function listIn<Owner, Key extends keyof Owner>(owner: Owner, key: Key): NonNullable<Owner[Key]> {
  if (!Array.isArray(owner[key])) owner[key] = [] as Owner[Key];
  return owner[key] as NonNullable<Owner[Key]>;
}

export function addMissing<T>(list: T[], items: T[]): void {
  const present = new Set(list);
  list.push(...new Set(items.filter((item) => !present.has(item))));
}
