import type { SessionEvent } from '../src/runtime/events.js';
import type { Json } from '../src/runtime/model.js';
import type { FieldType } from '../src/solidx/metadata/types.js';
import type { FixtureName } from './fixtures.js';
import type { Snapshot } from './snapshot.js';

export const KINDS = [
  'create',
  'add-field',
  'change',
  'screens',
  'access',
  'upkeep',
  'follow-up',
  'routing',
  'no-change',
] as const;

export type Kind = (typeof KINDS)[number];

export interface WantedField {
  /** Any of them passes. The reference solution takes the first. */
  types: FieldType[];
  /** A pattern for other names that pass, found anywhere in the name's lower-case letters and digits. */
  alias?: string;
  required?: boolean;
  unique?: boolean;
  values?: string[];
  default?: string;
  /** A relation is known by its target, whatever it is called. */
  to?: string;
  many?: boolean;
  /** The request allows it without asking for it. */
  mayLack?: boolean;
}

export interface WantedModel {
  alias?: string;
  fields: Record<string, WantedField>;
  /** The request leaves the fields to the model, so others are no inventions. */
  open?: boolean;
}

/** What a request left behind. */
export interface Evidence {
  before: Snapshot;
  after: Snapshot;
  events: SessionEvent[];
}

export interface Case {
  id: string;
  kind: Kind;
  fixture: FixtureName;
  /** More files in the project, by path. */
  files?: Record<string, string>;
  /** The user's messages, in one conversation. `{site}` is the address of the harness's web site. */
  say: string[];

  /** Where new models belong. With neither this nor `models`, no file may change. */
  module?: { name: string; alias?: string };
  /** New models, and new fields of existing ones. */
  models?: Record<string, WantedModel>;
  /** Existing `model.field`s that must end as `models` describes them. */
  edited?: string[];
  /** Each `model` or `model.field` that must be gone. */
  gone?: string[];
  losesData?: boolean;
  /** For each section of the metadata, a pattern for the entries that may be added or changed besides. */
  touches?: Record<string, RegExp>;
  /** The specialist that must finish a step. */
  agent?: string;
  /** Further faults, in words. */
  faults?(evidence: Evidence): string[];

  /** The reference solution, where it is not simply a blueprint of `models`. */
  solution?: { blueprint: Record<string, Json> } | { calls: [tool: string, args: Json][] };
}
