import { isLegacy } from '../metadata/storage.js';
import type { Field, Model } from '../metadata/types.js';

// The builder mishandles some input. Each function here steers round one such fault.

/** Stands in for a number that the builder would drop (zero) or fail on (a negative one). */
const STAND_IN = 918273645;

function hasNumericDefault(field: Field): boolean {
  const isNumeric = ['int', 'bigint', 'decimal'].includes(field.type) || field.selectionValueType === 'int';
  return isNumeric && /^-?\d*\.?\d+$/.test(String(field.defaultValue));
}

/**
 * The builder adds a field by joining strings, unescaped and unindented, but updates one through the
 * TypeScript printer. So a field goes through twice, and its free text only the second time.
 */
export function passesFor(field: Field): Field[] {
  const { defaultValue, description, regexPattern, regexPatternNotMatchingErrorMsg, ...bare } = field;
  const full = {
    ...field,
    regexPattern: regexPattern && new RegExp(regexPattern).source,
    defaultValue: hasNumericDefault(field) ? STAND_IN : defaultValue,
  };
  return [bare as Field, full as Field];
}

export function mendMember(field: Field, given: string): string {
  // An update keeps the settings that no longer apply.
  let code = field.required ? given.replace(/(@Column\(\{.*?), nullable: true/, '$1') : given;
  if (field.defaultValue === null) code = code.replace(/ = "[^"]*";$/, ';');
  if (field.type === 'email') {
    // Not every core exports this function.
    return code.replace(
      '@Transform(emptyStringToNullTransformer)',
      '@Transform(({ value }) => value === "" ? null : value)',
    );
  }
  if (field.type === 'date' || field.type === 'datetime') {
    // TypeORM takes a column's default as text, not as a Date.
    return code.replace(
      /default: new Date\(("[^"]+")\)/,
      (_all, moment: string) => `default: ${field.type === 'date' ? `${moment.slice(0, 11)}"` : moment}`,
    );
  }
  if (!hasNumericDefault(field)) return code;
  if (field.type !== 'bigint') return code.replaceAll(String(STAND_IN), String(Number(field.defaultValue)));
  // A bigint in a property would not survive JSON, so only the column has the default.
  return code
    .replace(new RegExp(` = ${STAND_IN}n?`), '')
    .replace(new RegExp(`${STAND_IN}n?`), `"${field.defaultValue}"`);
}

export function mendImports(imports: Map<string, string>): Map<string, string> {
  return new Map([...imports].filter(([name]) => name !== 'emptyStringToNullTransformer'));
}

/** Keeps synchronize off a table that SolidX did not make, and names the base class as the project's core does. */
export function protectExistingTable(model: Model, entity: string): string {
  if (!isLegacy(model)) return entity;
  const guarded = entity.replace(/@Entity\(('[^']+')\)/, '@Entity($1, { synchronize: false })');
  if (guarded === entity)
    throw new Error(`The entity of ${model.singularName} cannot be kept from synchronize.`);
  if (!model.isLegacyTable) return guarded;
  return guarded
    .replaceAll('LegacyCommonEntityWithExistingId', 'LegacyCommonEntity')
    .replaceAll('LegacyCommonEntityWithGeneratedId', 'LegacyCommonWithIdEntity');
}
