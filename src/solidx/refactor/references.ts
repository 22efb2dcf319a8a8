import { remove, text } from '../check/issue.js';
import { filterKeys } from '../check/rules/filters.js';
import { layoutNodes } from '../check/rules/layout-nodes.js';
import type { Names } from '../check/scope.js';
import { entriesOf, titleOf } from '../check/sections.js';
import { type Module, modelsOf } from '../metadata/catalog.js';
import { parseJson } from '../metadata/json.js';
import { type Entry, entries, type Field, isRecord, listAt, type Model } from '../metadata/types.js';

/** One place in the metadata that names a field. */
interface Reference {
  rename(name: string): void;
  /** What removing the field takes: an edit, the removal of a whole entry, or the title of what forbids it. */
  removal: (() => void) | Entry | string;
  /** In a filter: replaces what the field is compared with. */
  recompare?(edit: (condition: unknown) => unknown): void;
  /** On a screen: the node's attributes. */
  attrs?: Entry;
}

type Removal = Reference['removal'];

const CONTEXTS = ['computedFieldValueProviderCtxt', 'selectionDynamicProviderCtxt'];
const FIELD_SETTINGS = [
  'fields',
  'dynamicFieldPrefix',
  'labelFieldName',
  'valueFieldName',
  'whereClauseFields',
];

/** Every mention of every field, found in one pass. It goes by identity, so it stays true as names change. */
export class References {
  private readonly found = new Map<Field, Reference[]>();

  constructor(private readonly names: Names) {
    for (const module of names.catalog.modules) {
      for (const model of modelsOf(module)) this.inModel(model);
      for (const view of entriesOf(module, 'views')) this.inView(view);
      this.inOtherSections(module);
    }
  }

  to(field: Field): Reference[] {
    return this.found.get(field) ?? [];
  }

  private inModel(model: Model): void {
    this.inPath(model, model, 'userKeyFieldUserKey', () => {
      model.userKeyFieldUserKey = '';
    });
    for (const field of entries(model.fields)) {
      const title = `Field ${model.singularName}.${field.name}`;
      const target = this.names.targetOf(field);
      // The other side is removed along with the field.
      this.inPath(target, field, 'relationCoModelFieldName', () => undefined);
      this.inFilterAt(target, field, 'relationFieldFixedFilter', title);
      this.inTemplate(model, field, 'relationFieldFixedFilter', title);
      for (const key of CONTEXTS) this.inContext(model, field, key, title);
    }
  }

  private inContext(owner: Model, field: Field, key: string, title: string): void {
    const { value: settings, save } = opened(field, key);
    if (!isRecord(settings)) return;
    const model = this.names.model(settings.modelName) ?? owner;
    for (const setting of FIELD_SETTINGS) {
      const list = settings[setting];
      if (!Array.isArray(list)) this.inPath(model, settings, setting, title, save);
      else
        for (const index of list.keys())
          this.inPath(model, list as unknown as Entry, `${index}`, title, save);
    }
  }

  private inView(view: Entry): void {
    for (const { node, attrs, siblings, model } of layoutNodes(this.names, view)) {
      const unset = (key: string) => (): void => void delete attrs[key];
      this.inPath(model, attrs, 'groupBy', view.type === 'kanban' ? view : unset('groupBy'));
      for (const key of ['workflowField', 'searchField', 'defaultSort'])
        this.inPath(model, attrs, key, unset(key));
      const lanes = model && this.names.fieldsOf(model).get(text(attrs.groupBy));
      this.inPath(this.names.targetOf(lanes), attrs, 'swimlanesOrderBy', unset('swimlanesOrderBy'));
      for (const search of listAt(attrs, 'predefinedSearches'))
        this.inFilterAt(model, search, 'filters', () =>
          remove(attrs.predefinedSearches as unknown[], search),
        );

      const field = node.type === 'field' && model && this.names.fieldsOf(model).get(text(attrs.name));
      if (!field) continue;
      const rename = (name: string): void => void Object.assign(attrs, { name });
      this.add(field, { rename, removal: () => remove(siblings, node), attrs });
      this.inPath(this.names.targetOf(field), attrs, 'coModelFieldToDisplay', unset('coModelFieldToDisplay'));
      this.inFilterAt(this.names.targetOf(field), attrs, 'whereClause', titleOf('views', view));
    }
  }

  private inOtherSections(module: Module): void {
    const modelOf = (entry: Entry): Model | undefined =>
      this.names.model(entry.modelUserKey ?? entry.modelMetadataUserKey);
    for (const rule of entriesOf(module, 'securityRules')) {
      // A rule that lost a condition would show rows that it hides today.
      const { value, save } = opened(rule, 'securityRuleConfig');
      if (isRecord(value)) this.inFilter(modelOf(rule), value.filters, titleOf('securityRules', rule), save);
    }
    for (const saved of entriesOf(module, 'savedFilters'))
      this.inFilterAt(modelOf(saved), saved, 'filterQueryJson', saved);
    for (const sequence of entriesOf(module, 'modelSequences'))
      this.inPath(modelOf(sequence), sequence, 'fieldUserKey', sequence);
    const { testing } = module.document;
    for (const record of isRecord(testing) ? listAt(testing, 'data') : [])
      this.inRecord(modelOf(record), record.data);
  }

  /** A value such as `owner.fullName` or `name:asc`. */
  private inPath(
    model: Model | undefined,
    holder: Entry,
    key: string,
    removal: Removal,
    save = noSave,
  ): void {
    for (const [index, field] of this.names.along(model, text(holder[key])).entries()) {
      const rename = (name: string): void => {
        if (holder[key]) holder[key] = withSegment(text(holder[key]), index, name);
        save();
      };
      this.add(field, { rename, removal });
    }
  }

  private inTemplate(model: Model, holder: Entry, key: string, removal: Removal): void {
    for (const [, name = ''] of text(holder[key]).matchAll(/\{\{\s*(\w+)/g)) {
      const rename = (next: string): void => {
        holder[key] = text(holder[key]).replace(new RegExp(`(\\{\\{\\s*)${name}\\b`), `$1${next}`);
      };
      for (const field of this.names.along(model, name)) this.add(field, { rename, removal });
    }
  }

  private inFilterAt(model: Model | undefined, holder: Entry, key: string, removal: Removal): void {
    const { value, save } = opened(holder, key);
    this.inFilter(model, value, removal, save);
  }

  private inFilter(start: Model | undefined, filter: unknown, removal: Removal, save: () => void): void {
    for (let { holder, key, model } of filterKeys(this.names, start, filter)) {
      const path = this.names.along(model, key);
      for (const [index, field] of path.entries()) {
        this.add(field, {
          removal,
          rename(name) {
            key = moveKey(holder, key, withSegment(key, index, name));
            save();
          },
          recompare(edit) {
            if (index === path.length - 1) holder[key] = edit(holder[key]);
            save();
          },
        });
      }
    }
  }

  /** A record as the API takes it, where a relation's key has a suffix. */
  private inRecord(model: Model | undefined, record: unknown): void {
    if (!model || !isRecord(record)) return;
    const fields = this.names.fieldsOf(model);
    for (let key of Object.keys(record)) {
      const field = fields.get(key) ?? fields.get(key.replace(/(Ids?|UserKey|Command)$/, ''));
      if (!field) continue;
      const suffix = key.slice(field.name.length);
      this.add(field, {
        rename(name) {
          key = moveKey(record, key, name + suffix);
        },
        removal: () => void delete record[key],
      });
    }
  }

  private add(field: Field, reference: Reference): void {
    const known = this.found.get(field);
    if (known) known.push(reference);
    else this.found.set(field, [reference]);
  }
}

function noSave(): void {}

/** A value that may be JSON inside a string, and how to put an edit of it back. */
function opened(holder: Entry, key: string): { value: unknown; save: () => void } {
  const given = holder[key];
  if (typeof given !== 'string') return { value: given, save: noSave };
  const value = parseJson(given);
  return { value, save: () => void Object.assign(holder, { [key]: JSON.stringify(value) }) };
}

function withSegment(path: string, index: number, name: string): string {
  return path
    .split(/([.:])/)
    .with(index * 2, name)
    .join('');
}

function moveKey(holder: Entry, from: string, to: string): string {
  const { [from]: value } = holder;
  delete holder[from];
  holder[to] = value;
  return to;
}
