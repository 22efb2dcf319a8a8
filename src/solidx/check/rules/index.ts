import type { Rule } from '../issue.js';
import * as access from './access.js';
import * as automation from './automation.js';
import * as duplicates from './duplicates.js';
import * as fields from './fields.js';
import * as models from './models.js';
import { extensions, templateBodies } from './named-code.js';
import * as navigation from './navigation.js';
import { permissionLists, permissionNames } from './permissions.js';
import { providers } from './providers.js';
import { storageReferences, userKeyReferences } from './references.js';
import * as relations from './relations.js';
import { fieldShapes, missingSections, sectionShapes } from './shapes.js';
import { views } from './views.js';

/** The rules that hold between the entries of any catalog. */
export const METADATA_RULES: Rule[] = [
  sectionShapes,
  fieldShapes,
  missingSections,
  userKeyReferences,
  storageReferences,
  views,
  permissionLists,
  ...[access, automation, duplicates, fields, models, navigation, relations].flatMap((subject): Rule[] =>
    Object.values(subject),
  ),
];

/** With those that look for what the metadata names in the code, whether or not that is written to disk yet. */
export const RULES: Rule[] = [...METADATA_RULES, providers, extensions, templateBodies, permissionNames];
