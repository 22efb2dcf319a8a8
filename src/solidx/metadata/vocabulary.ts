// The values that SolidX knows for its keys: what a blueprint may write, and what a check accepts.
import { words } from './core.js';
import type { RelationType } from './types.js';

export const VIEW_TYPES = ['list', 'tree', 'form', 'kanban', 'card'] as const;
export type ViewType = (typeof VIEW_TYPES)[number];

export const VIEW_EVENTS: Partial<Record<ViewType, string[]>> = {
  form: words('onFormLoad onFormLayoutLoad onFormDataLoad onFieldChange onFieldBlur'),
  list: words('onListLoad onBeforeListDataLoad'),
  tree: words('onTreeLoad onBeforeTreeDataLoad'),
};

export const OPPOSITE: Record<RelationType, RelationType> = {
  'many-to-one': 'one-to-many',
  'one-to-many': 'many-to-one',
  'many-to-many': 'many-to-many',
};

export const CASCADES = ['restrict', 'cascade', 'set null'];
export const MEDIA_TYPES = ['image', 'audio', 'video', 'file'];
export const COMPUTED_VALUE_TYPES = ['string', 'int', 'decimal', 'boolean', 'date', 'datetime'] as const;

export const ROW_CHANGES = ['insert', 'update', 'delete'];
export const TRIGGER_OPERATIONS = ['before', 'after'].flatMap((when) =>
  ROW_CHANGES.map((what) => `${when}-${what}`),
);

/** Those of a job that has no cron expression, by their period. */
export const FREQUENCIES = {
  minute: 'Every Minute',
  hour: 'Hourly',
  day: 'Daily',
  week: 'Weekly',
  month: 'Monthly',
};
