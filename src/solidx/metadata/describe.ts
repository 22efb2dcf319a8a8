import { ALL_VERBS, VERBS } from './permissions.js';
import { choicesOf } from './storage.js';
import { type Field, type Role, strings } from './types.js';

const MOST_VALUES_SHOWN = 12;

/** Such as `stage selectionStatic(new|won) required =new`. */
export function describeField(field: Field): string {
  const flags = [field.required && 'required', field.unique && 'unique', field.isUserKey && 'key'];
  const preset = field.defaultValue ? `=${String(field.defaultValue).replace(/\s+/g, ' ').slice(0, 40)}` : '';
  return [field.name, describeType(field), ...flags, preset].filter(Boolean).join(' ');
}

export function describeType(field: Field): string {
  if (field.type === 'relation') return `${field.relationType} ${field.relationCoModelSingularName}`;
  if (field.type !== 'selectionStatic') return field.type;
  const values = [...choicesOf(field).keys()];
  const more = values.length > MOST_VALUES_SHOWN ? '|…' : '';
  return `${field.type}(${values.slice(0, MOST_VALUES_SHOWN).join('|')}${more})`;
}

/** Such as `Sales: Lead read/create, Company read`. */
export function describeRole(role: Role): string {
  if (role.permissions?.length === 0) return `${role.name}: every permission (its list is empty)`;
  const granted = new Map<string, Set<string>>();
  for (const permission of strings(role.permissions)) {
    const [subject = '', method = ''] = permission.split('Controller.');
    const verb = ALL_VERBS.find((candidate) => VERBS[candidate].includes(method)) ?? method;
    granted.set(subject, (granted.get(subject) ?? new Set<string>()).add(verb));
  }
  const grants = [...granted].map(([subject, verbs]) => `${subject} ${[...verbs].join('/')}`.trim());
  return grants.length > 0 ? `${role.name}: ${grants.join(', ')}` : role.name;
}
