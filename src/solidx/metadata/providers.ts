export const ON_EVERY_SAVE = ['before-insert', 'before-update'];
export const CONCAT_PROVIDER = 'ConcatEntityComputedFieldProvider';
export const CODE_PROVIDER = 'AlphaNumExternalIdComputationProvider';
export const SEQUENCE_PROVIDER = 'SequenceNumComputedFieldProvider';

/** Core's providers, and when each runs. The two with no trigger use the older interface. */
export const COMPUTED_PROVIDERS = new Map([
  [CONCAT_PROVIDER, ON_EVERY_SAVE],
  [CODE_PROVIDER, ['before-insert']],
  [SEQUENCE_PROVIDER, ['after-insert']],
  ['NoopsEntityComputedFieldProviderService', ON_EVERY_SAVE],
  ['ConcatComputedFieldProvider', []],
  ['UuidExternalIdComputedFieldProvider', []],
]);

export const SELECTION_PROVIDERS = [
  'ListOfValuesSelectionProvider',
  'ListOfRolesSelectionProvider',
  'ListOfModelsSelectionProvider',
  'LocaleListSelectionProvider',
  'PseudoForeignKeySelectionProvider',
];

export const BUILT_IN_PROVIDERS = [...COMPUTED_PROVIDERS.keys(), ...SELECTION_PROVIDERS];
