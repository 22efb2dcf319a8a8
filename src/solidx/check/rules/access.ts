import { usesOfUser } from '../../metadata/filters.js';
import { parseJson } from '../../metadata/json.js';
import { isRecord } from '../../metadata/types.js';
import { type Issues, issue, text } from '../issue.js';
import type { Scope } from '../scope.js';
import { filterFaults } from './filters.js';
import { refersTo, refersToRoles } from './references.js';

export function* securityRules({ names, sources, each }: Scope): Issues {
  for (const [rule, title] of each('securityRules')) {
    const at = [rule, 'securityRuleConfig'] as const;
    // Elsewhere an unknown role hides something; here it leaves every row open.
    for (const found of refersTo(names, title, [rule, 'roleUserKey'], 'roles', rule.roleUserKey)) {
      yield sources ? { ...found, code: 'invalid-rule' } : found;
    }
    if (rule.securityRuleConfigProvider) continue;
    const config = rule.securityRuleConfig;
    if (!isRecord(config) || !isRecord(config.filters)) {
      const remedy =
        'Set securityRuleConfig to an object {"filters": {…}}, or name a securityRuleConfigProvider.';
      yield issue('invalid-rule', at, `${title} has no filters, so it restricts nothing.`, remedy);
      continue;
    }
    yield* filterFaults(names, title, names.model(rule.modelMetadataUserKey), config.filters);
    if (usesOfUser(config) > 1) {
      const message = `${title} uses $activeUserId more than once, and SolidX replaces only the first.`;
      yield issue(
        'repeated-active-user',
        at,
        message,
        "Write one rule for each use: a role's rules are ORed.",
      );
    }
  }
}

export function* users({ names, each }: Scope): Issues {
  for (const [user, title] of each('users')) {
    yield* refersToRoles(names, title, user);
    if (!text(user.password) || user.forcePasswordChange) continue;
    const message = `${title} has a password in plain text, which anyone with this file can log in with.`;
    yield issue(
      'plain-password',
      [user, 'password'],
      message,
      'Set forcePasswordChange, or remove the password.',
    );
  }
}

export function* savedFilters({ names, each }: Scope): Issues {
  for (const [saved, title] of each('savedFilters')) {
    const filter = saved.filterQueryJson;
    if (!filter) continue;
    yield* filterFaults(names, title, names.model(saved.modelUserKey), filter);
    if (isRecord(filter) && (filter.$and || filter.$or)) continue;
    const inner = isRecord(filter) ? filter : parseJson(text(filter));
    const wrapped = isRecord(inner) && (inner.$and || inner.$or ? inner : { $and: [inner] });
    yield issue(
      'invalid-filter',
      [saved, 'filterQueryJson'],
      `${title} is not an object with $and or $or at the top, so seeding fails.`,
      'Write it as {"$and": [ … ]}.',
      wrapped ? () => Object.assign(saved, { filterQueryJson: wrapped }) : undefined,
    );
  }
}
