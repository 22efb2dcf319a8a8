import type { Migration } from '../migrate/types.js';

export const CHANGESET_VERSION = 1;
export const RECORDS = '.armature/changes';
export const PENDING = `${RECORDS}/pending.json`;

export interface FileChange {
  /** Relative to the project's root, with forward slashes. */
  path: string;
  /** Null if the file does not exist yet. */
  before: string | null;
  /** Null to delete it. */
  after: string | null;
}

/** All that writing and showing a change needs. */
export interface FileChanges {
  version?: number;
  /** The change in plain words. */
  summary: string[];
  files: FileChange[];
  migration?: Migration;
  /** The number of the record that this change takes back. */
  undoes?: number;
}

/** A change as it is shown for approval. */
export interface PreviewedChanges extends FileChanges {
  /** What was made of generous input, and what remains to be done. */
  notes: string[];
  losesData: boolean;
}

export interface Undo extends PreviewedChanges {
  /** When the change that it takes back was made. */
  writtenAt: string;
}

/** What a blueprint does to a project. Plain JSON, so it can wait for approval and be written by a later process. */
export interface Changeset extends PreviewedChanges {
  version: typeof CHANGESET_VERSION;
  module: string;
  /** Every module to seed again: a relation or a role can reach into another one. */
  changedModules: string[];
  changedModels: string[];
}
