import type { Module } from '../metadata/catalog.js';
import { type Entry, listAt } from '../metadata/types.js';
import { text } from './issue.js';

interface Kind {
  noun: string;
  /** The keys whose values SolidX finds the entry by. */
  key: string[];
  required: string[];
}

function kind(noun: string, key: string, required = ''): Kind {
  return { noun, key: key.split(' '), required: `${key} ${required}`.trim().split(' ') };
}

/** The lists of named entries in a metadata file. */
export const SECTIONS = {
  models: kind('Model', 'singularName', 'pluralName displayName dataSource dataSourceType fields'),
  mediaStorageProviders: kind('Storage provider', 'name', 'type'),
  locales: kind('Locale', 'locale', 'displayName'),
  roles: kind('Role', 'name'),
  users: kind('User', 'username'),
  views: kind('View', 'name', 'displayName type moduleUserKey modelUserKey layout'),
  actions: kind('Action', 'name', 'displayName type moduleUserKey'),
  menus: kind('Menu', 'name', 'displayName moduleUserKey'),
  emailTemplates: kind('Email template', 'name', 'displayName'),
  smsTemplates: kind('SMS template', 'name', 'displayName'),
  securityRules: kind('Security rule', 'name', 'roleUserKey modelMetadataUserKey'),
  listOfValues: kind('List value', 'type value', 'display'),
  scheduledJobs: kind('Job', 'scheduleName', 'job moduleUserKey frequency'),
  savedFilters: kind('Saved filter', 'name', 'modelUserKey viewUserKey filterQueryJson'),
  modelSequences: kind('Sequence', 'sequenceName', 'moduleUserKey modelUserKey fieldUserKey'),
  dashboards: kind('Dashboard', 'name'),
};

export type Section = keyof typeof SECTIONS;
export const ALL_SECTIONS = Object.keys(SECTIONS) as Section[];

/** The keys by which an entry depends on one of another section. */
export const NEEDS: [key: string, section: Section][] = [
  ['modelUserKey', 'models'],
  ['modelMetadataUserKey', 'models'],
  ['viewUserKey', 'views'],
  ['actionUserKey', 'actions'],
];

/** The attributes of a layout that name an entry, and that it can do without. */
export const LAYOUT_MENTIONS: [key: string, section: Section][] = [
  ['createAction', 'actions'],
  ['editAction', 'actions'],
  ['defaultSavedFilter', 'savedFilters'],
];

export function holderOf({ document }: Module, section: Section): Entry {
  return section === 'models' ? document.moduleMetadata : document;
}

export function entriesOf(module: Module, section: Section): Entry[] {
  return listAt(holderOf(module, section), section);
}

export function nameOf(section: Section, entry: Entry): string {
  return SECTIONS[section].key.map((key) => text(entry[key])).join('/');
}

/** Such as `View lead-form-view`. */
export function titleOf(section: Section, entry: Entry): string {
  return `${SECTIONS[section].noun} ${nameOf(section, entry) || '(unnamed)'}`;
}
