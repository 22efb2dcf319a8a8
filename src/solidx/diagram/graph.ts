import { InputError } from '../../runtime/errors.js';
import { oneLine } from '../../runtime/text.js';
import { choices } from '../faults.js';
import { type Catalog, findModel, indexModels, type Module, modelsOf } from '../metadata/catalog.js';
import { looseKey } from '../metadata/naming.js';
import { entries, type Field, type Model } from '../metadata/types.js';

export interface Attribute {
  name: string;
  /** For a relation, the model that it points at. */
  type: string;
  relation?: 'one' | 'many';
  required: boolean;
  unique: boolean;
}

export interface Entity {
  name: string;
  attributes: Attribute[];
}

/** One relation, from the side that owns it. */
export interface Link {
  from: string;
  field: string;
  to: string;
  kind: 'many-to-one' | 'one-to-one' | 'many-to-many' | 'extends';
  required: boolean;
}

export interface Schema {
  title: string;
  entities: Entity[];
  /** Every relation with an end among the entities. */
  links: Link[];
}

/** The whole project, one module, or one model. */
export function schemaOf(catalog: Catalog, subject?: string): Schema {
  const { title, models } = select(catalog, subject);
  const entities = models.map((model) => ({
    name: printable(model.singularName),
    attributes: entries(model.fields).map(toAttribute),
  }));
  const shown = new Set(entities.map(({ name }) => name));
  const everyModel = new Set([...catalog.modules.flatMap(modelsOf), ...models]);
  const links = linksOf([...everyModel]).filter(({ from, to }) => shown.has(from) || shown.has(to));
  return { title: printable(title), entities, links };
}

function select(catalog: Catalog, subject: string | undefined): { title: string; models: Model[] } {
  const whole = (modules: Module[]): ReturnType<typeof select> => {
    const broken = modules.find(({ unreadable }) => unreadable);
    if (broken) {
      throw new InputError(
        `The metadata of ${broken.name} cannot be read: ${broken.unreadable}. Mend it first.`,
      );
    }
    const title =
      modules.length > 3 ? `${modules.length} modules` : modules.map(({ name }) => name).join(', ');
    return { title: title || 'The project', models: modules.flatMap(modelsOf) };
  };
  if (!subject) return whole(catalog.modules);
  const modules = [...catalog.modules, catalog.core];
  const module = modules.find(({ name }) => looseKey(name) === looseKey(subject));
  if (module) return whole([module]);
  const placed = findModel(indexModels(catalog), subject);
  if (placed) return { title: placed.module.name, models: [placed.model] };
  const names = catalog.modules.flatMap((each) => [
    each.name,
    ...modelsOf(each).map((model) => String(model.singularName)),
  ]);
  throw new InputError(`There is no module or model "${printable(subject)}". ${choices(subject, names)}`);
}

function toAttribute(field: Field): Attribute {
  const isRelation = field.type === 'relation';
  return {
    name: printable(field.name),
    type: printable(isRelation ? field.relationCoModelSingularName : field.type),
    ...(isRelation && { relation: field.relationType === 'many-to-one' ? 'one' : 'many' }),
    required: field.required === true,
    unique: field.unique === true,
  };
}

function linksOf(models: Model[]): Link[] {
  const links: Link[] = [];
  const sides = models.flatMap((model) =>
    entries(model.fields)
      .filter(({ type }) => type === 'relation')
      .map((field) => ({
        from: printable(model.singularName),
        to: printable(field.relationCoModelSingularName),
        field,
      })),
  );
  const owns = ({ field }: (typeof sides)[number]): boolean =>
    field.relationType === 'many-to-one' || field.isRelationManyToManyOwner === true;
  const drawn = new Set<string>();
  // Owners first, so that the other side is drawn only where a file lacks its owner.
  for (const { from, to, field } of [...sides.filter(owns), ...sides.filter((side) => !owns(side))]) {
    const name = printable(field.name);
    const other = printable(field.relationCoModelFieldName || from);
    if (!owns({ from, to, field }) && drawn.has(`${to}.${other}`)) continue;
    drawn.add(`${from}.${name}`);
    const required = field.required === true;
    if (field.relationType === 'one-to-many') {
      links.push({ from: to, field: other, to: from, kind: 'many-to-one', required });
    } else {
      const toOne = field.unique ? 'one-to-one' : 'many-to-one';
      links.push({
        from,
        field: name,
        to,
        kind: field.relationType === 'many-to-many' ? 'many-to-many' : toOne,
        required,
      });
    }
  }
  for (const { singularName, parentModelUserKey } of models.filter((model) => model.isChild)) {
    links.push({
      from: printable(singularName),
      field: '',
      to: printable(parentModelUserKey),
      kind: 'extends',
      required: true,
    });
  }
  return links;
}

function printable(name: unknown): string {
  return oneLine(String(name ?? '')) || '?';
}
