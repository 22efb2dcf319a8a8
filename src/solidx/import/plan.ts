import { InputError } from '../../runtime/errors.js';
import { choices } from '../faults.js';
import { allFields, findModel, indexModels, loadCatalog, modelsOf } from '../metadata/catalog.js';
import { CORE_MODULE } from '../metadata/core.js';
import { type Field, isToMany } from '../metadata/types.js';
import type { Project } from '../project.js';
import { Api, type StoredRecord } from './api.js';
import { type Cell, cellsOf, quoted, type Row, type Sheet } from './cells.js';
import { hasDefault, type Mapped, type Mapping, mapColumns } from './mapping.js';
import { type Body, comparable, Present } from './present.js';
import { Targets } from './relations.js';
import { takesBatches } from './send.js';
import { readSheet } from './sheet.js';
import { type Converter, converterFor, type Formats, isFormulaError, readList, Unfit } from './values.js';

export interface ImportRequest extends Formats {
  file: string;
  model: string;
  sheet?: string;
  map?: string[];
}

export interface Ready {
  row: Row;
  body: Body;
}

export interface Refused {
  row: Row;
  reason: string;
}

interface Sorted {
  ready: Ready[];
  refused: Refused[];
  /** Refused only until another row of the sheet, which they point at, is loaded. */
  waiting: Refused[];
  /** How many the table has already. */
  present: number;
}

type Source = Mapped & Converter & { targets?: Targets };

/** A sheet beside the table that it is meant for. Making one has no effect. */
export interface ImportPlan {
  api: Api;
  model: string;
  /** False if each row needs a request of its own. */
  inBatches: boolean;
  sheet: Sheet & { digest: string };
  sources: Source[];
  ignored: Mapping['ignored'];
  present: Present;
  /** Each row may be sorted once, or again while it is waiting. */
  sort(rows: Row[]): Sorted;
}

export async function planImport(
  project: Project,
  request: ImportRequest,
  signal: AbortSignal,
): Promise<ImportPlan> {
  const catalog = loadCatalog(project);
  const models = indexModels(catalog);
  const placed = findModel(models, request.model);
  if (!placed || placed.module.name === CORE_MODULE) {
    const names = catalog.modules.flatMap(modelsOf).map(({ singularName }) => singularName);
    throw new InputError(
      `The project has no model ${quoted(request.model)}. ${choices(request.model, names)} "armature draft" drafts one from the file.`,
    );
  }
  const model = placed.model.singularName;
  const fields = allFields(models, placed.model).filter((field) => !field.isMarkedForRemoval);
  const sheet = await readSheet(request.file, request.sheet);
  const { mapped, ignored } = mapColumns(sheet.columns, fields, request.map ?? []);
  const converters = mapped.map(({ field, column }) => converterFor(field, cellsOf(sheet, column), request));

  const api = await Api.connect(project);
  const sources = await Promise.all(
    mapped.map(async (each, index): Promise<Source> => {
      if (each.field.type !== 'relation') return { ...each, ...(converters[index] as Converter) };
      const targets = await Targets.of(each.field, models, api, signal);
      const find = (cell: Cell): unknown => targets.find(cell);
      return { ...each, targets, convert: isToMany(each.field) ? (cell) => readList(cell, find) : find };
    }),
  );
  const stored = mapped.map(({ field }) => field).filter((field) => !isToMany(field));
  const namesOf = (relations: boolean): string[] =>
    stored.filter(({ type }) => (type === 'relation') === relations).map(({ name }) => name);
  const wanted = { fields: ['createdAt', ...namesOf(false)], populate: namesOf(true) };
  const records = await api.records(model, wanted, signal);
  const present = new Present(project, model, stored, records);
  const sort = sorter({ model, sources, present }, defaultsOf(fields), records);
  const inBatches = await takesBatches(api, model);
  return { api, model, inBatches, sheet, sources, ignored, present, sort };
}

/** With these in its body, a row that has empty cells holds the same values as its record. */
function defaultsOf(fields: Field[]): Body {
  const defaults = fields.filter(hasDefault).map((field) => {
    const { convert } = converterFor(field, { title: field.name, filled: [] }, {});
    return [field.name, convert(String(field.defaultValue))] as const;
  });
  return Object.fromEntries(defaults.filter(([, value]) => !(value instanceof Unfit)));
}

function sorter(
  { model, sources, present }: Pick<ImportPlan, 'model' | 'sources' | 'present'>,
  defaults: Body,
  records: StoredRecord[],
): ImportPlan['sort'] {
  const uniques = sources
    .filter(({ field }) => field.unique && !isToMany(field))
    .map((source) => ({
      ...source,
      holders: new Map(records.map((record) => [comparable(source.field, record), `${model} ${record.id}`])),
    }));
  const clash = (row: Row, body: Body): string | undefined => {
    const held = uniques
      .map((unique) => ({ ...unique, value: comparable(unique.field, body) }))
      .filter(({ value }) => value !== '');
    for (const { column, holders, value } of held) {
      const cell = quoted(row.cells[column.index] ?? '');
      if (holders.has(value))
        return `${column.title}: ${cell} must be unique, and ${holders.get(value)} has it`;
    }
    for (const { holders, value } of held) holders.set(value, `row ${row.number}`);
    return undefined;
  };

  return (rows) => {
    const sorted: Sorted = { ready: [], refused: [], waiting: [], present: 0 };
    for (const row of rows) {
      const { body, faults } = convertRow(row, sources, defaults);
      const reason = row.fault ?? faults.map(({ text }) => text).join('; ');
      if (present.claim(row, reason ? undefined : body)) {
        sorted.present++;
      } else if (reason) {
        const mayWait = !row.fault && faults.every(({ source }) => source.targets?.model === model);
        (mayWait ? sorted.waiting : sorted.refused).push({ row, reason });
      } else {
        const taken = clash(row, body);
        if (taken) sorted.refused.push({ row, reason: taken });
        else sorted.ready.push({ row, body });
      }
    }
    return sorted;
  };
}

function convertRow(
  { cells }: Row,
  sources: Source[],
  defaults: Body,
): { body: Body; faults: { source: Source; text: string }[] } {
  const body = { ...defaults };
  const faults: { source: Source; text: string }[] = [];
  for (const source of sources) {
    const { field, column, convert } = source;
    const cell = cells[column.index] ?? '';
    if (cell === '') {
      const isNeeded = field.required && field.type !== 'uuid' && !hasDefault(field);
      if (isNeeded) faults.push({ source, text: `${column.title} is empty, and is required` });
      continue;
    }
    const value = isFormulaError(cell) ? new Unfit('is a formula with no result') : convert(cell);
    if (value instanceof Unfit)
      faults.push({ source, text: `${column.title}: ${quoted(cell)} ${value.reason}` });
    else if (isToMany(field))
      Object.assign(body, { [`${field.name}Ids`]: value, [`${field.name}Command`]: 'set' });
    else body[field.type === 'relation' ? `${field.name}Id` : field.name] = value;
  }
  return { body, faults };
}
