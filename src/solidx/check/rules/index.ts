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

/** The rules that follow the names by which a catalog's entries refer to each other. */
export const REFERENCE_RULES: Rule[] = [
  userKeyReferences,
  storageReferences,
  views,
  ...[access, automation, models, navigation, relations].flatMap(rulesIn),
];

export const RULES: Rule[] = [
  sectionShapes,
  fieldShapes,
  missingSections,
  permissionLists,
  ...[duplicates, fields].flatMap(rulesIn),
  ...REFERENCE_RULES,
  providers,
  extensions,
  templateBodies,
  permissionNames,
];

function rulesIn(subject: Record<string, Rule>): Rule[] {
  return Object.values(subject);
}
