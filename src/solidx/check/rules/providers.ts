import { BUILT_IN_PROVIDERS } from '../../metadata/providers.js';
import { type Entry, listAt } from '../../metadata/types.js';
import { type Issue, type Issues, issue, quote, text } from '../issue.js';
import type { Scope } from '../scope.js';
import type { Sources } from '../sources.js';

export function* providers({ fields, sources, each }: Scope): Issues {
  if (!sources) return;
  for (const { field, title } of fields) {
    if (field.type === 'computed')
      yield* provider(sources, title, field, 'computedFieldValueProvider', 'ComputedFieldProvider');
    if (field.type === 'selectionDynamic')
      yield* provider(sources, title, field, 'selectionDynamicProvider', 'SelectionProvider');
  }
  for (const [job, title] of each('scheduledJobs'))
    yield* provider(sources, title, job, 'job', 'ScheduledJobProvider');
  for (const [rule, title] of each('securityRules'))
    yield* provider(sources, title, rule, 'securityRuleConfigProvider', 'SecurityRuleConfigProvider');
  for (const [dashboard, title] of each('dashboards')) {
    for (const widget of listAt(dashboard, 'widgets'))
      yield* provider(sources, title, widget, 'dataProvider', 'DashboardWidgetDataProvider');
  }
}

function* provider(sources: Sources, title: string, entry: Entry, key: string, decorator: string): Issues {
  const name = text(entry[key]);
  if (!name || BUILT_IN_PROVIDERS.includes(name)) return;
  const at = [entry, key] as const;
  const subject = `${title} names the provider ${quote(name)}`;
  const found = sources.backend.classes.get(name);
  // A selection is looked up by what its name() returns; the others by their class.
  const answersTo = decorator === 'SelectionProvider' ? (found?.statedName ?? name) : name;
  const fault = (
    code: 'unknown-provider' | 'unregistered-provider',
    cause: string,
    remedy: string,
  ): Issue => ({
    ...issue(code, at, `${subject}, ${cause}.`, remedy),
    awaits: name,
  });
  if (!found) {
    if (sources.core.classes.has(name)) return;
    yield fault(
      'unknown-provider',
      'which no code defines',
      `Write a class with @${decorator}(), and add it to its module's providers.`,
    );
  } else if (answersTo !== name) {
    yield fault('unknown-provider', `whose name() returns ${quote(answersTo)}`, 'Make the two names agree.');
  } else if (!found.preamble.includes(`@${decorator}(`)) {
    yield fault(
      'unregistered-provider',
      'which SolidX cannot discover',
      `Put @${decorator}() above the class.`,
    );
  } else if (!sources.backend.listed.has(found.name)) {
    yield fault(
      'unregistered-provider',
      'which is in no Nest module',
      `Add ${found.name} to providers in its module's .module.ts file.`,
    );
  }
}
