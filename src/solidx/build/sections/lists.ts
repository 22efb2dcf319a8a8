import type { Blueprint } from '../../blueprint/schema.js';
import { choices } from '../../faults.js';
import type { Module } from '../../metadata/catalog.js';
import { labelFor } from '../../metadata/naming.js';
import type { Entry } from '../../metadata/types.js';
import { listAt } from '../../metadata/types.js';
import { assign, type Draft } from '../draft.js';
import { addEntry, removeEntries } from '../lookup.js';

export function buildLists(draft: Draft, module: Module, { lists = [], models = [] }: Blueprint): void {
  const everyValue = (): Entry[] =>
    draft.everyModule.flatMap((each) => listAt(each.document, 'listOfValues'));
  for (const { name: type, values = [], without = [], remove, default: preset } of lists) {
    const place = `list ${type}`;
    const own = (): Entry[] => listAt(module.document, 'listOfValues').filter((entry) => entry.type === type);
    removeEntries(
      draft,
      module,
      'listOfValues',
      own().filter(({ value }) => remove || without.includes(String(value))),
    );
    if (remove) continue;

    const taken = new Map(own().map((entry) => [entry.value, entry]));
    // The earlier core finds a value without its list, and would move it from one to the other.
    const elsewhere = new Map(
      draft.site.core.earlierName ? everyValue().map((entry) => [entry.value, entry.type]) : [],
    );
    let sequence = own().reduce((last, entry) => Math.max(last, Number(entry.sequence) || 0), 0);
    for (const item of values) {
      const [value = '', label] = item.split(/:(.*)/s).map((part) => part.trim());
      if (!value || without.includes(value))
        draft.fault(place, `"${item}" is empty, or also in \`without\`.`);
      if (!taken.has(value) && elsewhere.has(value))
        draft.fault(
          place,
          `The list ${elsewhere.get(value)} has "${value}", and this core keeps each value in one list only. Write it as "${type}-${value}:${label || value}".`,
        );
      const display = label || (/^[a-z]\w*$/.test(value) ? labelFor(value) : value);
      const entry =
        taken.get(value) ??
        addEntry(module.document, 'listOfValues', {
          type,
          value,
          display,
          description: display,
          default: false,
          sequence: ++sequence,
          moduleUserKey: module.name,
        });
      taken.set(value, entry);
      assign(entry, { display: label || undefined });
    }
    if (preset === undefined) continue;
    if (!taken.has(preset))
      draft.fault(place, `The default is not in the list. ${choices(preset, [...taken.keys()].map(String))}`);
    for (const [value, entry] of taken) assign(entry, { default: value === preset });
  }

  for (const model of models) {
    for (const { name, valuesFrom } of model.fields ?? []) {
      if (!valuesFrom) continue;
      const known = [...new Set(everyValue().map(({ type }) => String(type)))];
      if (!known.includes(valuesFrom))
        draft.fault(
          `${model.name}.${name}`,
          `There is no list "${valuesFrom}"; add it to \`lists\`. ${choices(valuesFrom, known)}`,
        );
    }
  }
}
