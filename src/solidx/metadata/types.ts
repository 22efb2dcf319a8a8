// The keys of a module's metadata file that Armature reads. Files hold others, which are kept as they are.

export const FIELD_TYPES = [
  'shortText',
  'longText',
  'richText',
  'email',
  'password',
  'int',
  'bigint',
  'decimal',
  'boolean',
  'date',
  'datetime',
  'time',
  'json',
  'uuid',
  'selectionStatic',
  'selectionDynamic',
  'relation',
  'mediaSingle',
  'mediaMultiple',
  'computed',
] as const;

export type FieldType = (typeof FIELD_TYPES)[number];
export type RelationType = 'many-to-one' | 'one-to-many' | 'many-to-many';

export type Entry = Record<string, unknown>;

interface Named extends Entry {
  name: string;
  displayName?: string;
}

export interface Field extends Named {
  type: FieldType;
  required?: boolean;
  unique?: boolean;
  isUserKey?: boolean;
  columnName?: string | null;
  defaultValue?: string | null;
  min?: number | null;
  max?: number | null;
  regexPattern?: string | null;
  selectionStaticValues?: string[];
  relationType?: RelationType;
  relationCoModelSingularName?: string;
  relationModelModuleName?: string;
  relationCoModelFieldName?: string | null;
}

export interface Model extends Entry {
  singularName: string;
  pluralName?: string;
  displayName?: string;
  tableName?: string;
  dataSource?: string;
  dataSourceType?: string;
  userKeyFieldUserKey?: string | null;
  parentModelUserKey?: string | null;
  fields?: Field[];
}

export interface LayoutNode extends Entry {
  type: string;
  attrs?: Entry & { name?: string };
  children?: LayoutNode[];
}

export interface View extends Named {
  type: string;
  modelUserKey?: string;
  layout?: LayoutNode;
}

export interface Action extends Named {
  modelUserKey?: string;
}

export interface Menu extends Named {
  actionUserKey?: string;
  parentMenuItemUserKey?: string;
  sequenceNumber?: number;
  roles?: string[];
}

export interface Role extends Named {
  permissions?: string[];
}

export interface ModuleDocument extends Entry {
  moduleMetadata: Named & { models?: Model[] };
  permissions?: string[];
  roles?: Role[];
  views?: View[];
  actions?: Action[];
  menus?: Menu[];
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The objects in what should be a list of them. SolidX validates no file, so it may be anything. */
export function entries<T>(list: T[] | null | undefined): T[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

export function listAt(owner: unknown, key: string): Entry[] {
  return isRecord(owner) ? entries(owner[key] as Entry[]) : [];
}

export function strings(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
}

export function isToMany(field: Field): boolean {
  return field.type === 'relation' && field.relationType !== 'many-to-one';
}

export function isMedia(field: Field): boolean {
  return field.type === 'mediaSingle' || field.type === 'mediaMultiple';
}
