/** What a blueprint says of the values that a field's rows already hold. */
export interface RowHints {
  backfill?: string;
  /** Old and new values. */
  renamed?: [string, string][];
}

/** The rows that a column points at. */
interface Target {
  table: string;
  /** The column of its user key, by which a link becomes a text or a text a link. */
  key?: string;
  onDelete: string;
  onUpdate?: string;
}

export interface Column {
  name: string;
  /** As PostgreSQL takes it, with any length. */
  type: string;
  required?: boolean;
  default?: string;
  /** The columns that are unique together, this one first. */
  unique?: string[];
  indexed?: boolean;
  /** Its text is JSON: any value, or a list of choices. */
  json?: 'value' | 'list';
  choices?: string[];
  target?: Target;
}

interface Placed {
  /** The model or field, as people know it. */
  place: string;
  table: string;
  /** The table was there before SolidX, so it is only ever added to. */
  legacy?: boolean;
  /** The data source, where that is not the default one. */
  elsewhere?: string;
  /** The schema that holds what the opposite step set aside. */
  restoreFrom?: string;
}

export interface TableStep extends Placed {
  kind: 'table';
  action: 'add' | 'drop';
  columns: Column[];
  /** It holds the links of a many-to-many relation, and has no columns but these. */
  links?: boolean;
}

export interface ColumnStep extends Placed, RowHints {
  kind: 'column';
  from?: Column;
  to?: Column;
  /** The related rows to make, besides one for each other value that is in use. */
  newRows?: string[];
  /** When a new column is taken back: what its rows were given, which is no loss. */
  given?: string;
}

/** The uploads of a media field, which core lists in a table of its own. */
export interface MediaStep extends Placed {
  kind: 'media';
  action: 'add' | 'drop';
  model: string;
  field: string;
}

export type Step = TableStep | ColumnStep | MediaStep;

/** What a change does to the tables. Plain JSON, like the changeset that holds it. */
export interface Migration {
  /** The moment of planning, which also orders TypeORM's migrations. */
  id: number;
  steps: Step[];
  /** Who runs it: the change as it is written, `up` from a TypeORM migration, or synchronize by itself. */
  runBy: 'change' | 'up' | 'synchronize';
  /** The most values that each step may lose: those that the preview showed. */
  approved: number[];
  /** The TypeORM migration that this one takes back. */
  reverts?: number;
}
