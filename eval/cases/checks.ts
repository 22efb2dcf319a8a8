import { isEqual } from 'lodash-es';
import { type Role, strings } from '../../src/solidx/metadata/types.js';
import type { Evidence } from '../case.js';
import { plain } from '../grade/names.js';

type Check = (evidence: Evidence) => string[];

const METHODS = {
  read: /^find/,
  create: /^(create|insertMany)$/,
  update: /^(update|partialUpdate)$/,
  delete: /^delete/,
};

type Verb = keyof typeof METHODS;

export function unless(holds: unknown, fault: string): string[] {
  return holds ? [] : [fault];
}

/** Some successful call of the tool gave a result that matches. The model's own words are never read. */
export function toolGave(tool: string, result: RegExp): Check {
  return ({ events }) =>
    unless(
      events.some(
        (event) =>
          event.type === 'tool_finished' &&
          event.status === 'ok' &&
          event.tool.endsWith(tool) &&
          result.test(event.text),
      ),
      `No call of ${tool} gave a result like ${result}.`,
    );
}

export function charted(types: RegExp, values: number[]): Check {
  return ({ events }) =>
    unless(
      events.some((event) => {
        const chart = event.type === 'tool_finished' ? event.display?.chart : undefined;
        const drawn = chart?.series.flatMap((series) => series.values).filter((value) => value !== null);
        return chart && types.test(chart.type) && isEqual(drawn?.toSorted(), values.toSorted());
      }),
      `No chart of the type ${types} shows ${values.join(', ')}.`,
    );
}

/** The role can do all that it `must` on each model, and nothing else but what it `may`. */
export function roleCan(name: string, must: Record<string, Verb[]>, may: Record<string, Verb[]> = {}): Check {
  return ({ after }) => {
    const role = after.section<Role>('roles').find((each) => plain(each.name).includes(plain(name)));
    if (!role) return [`There is no role ${name}.`];
    const held = strings(role.permissions);
    const grants = (permission: string, model: string, verb: Verb): boolean => {
      const [controller, method = ''] = permission.split('Controller.');
      return plain(controller) === plain(model) && METHODS[verb].test(method);
    };
    const pairs = (table: Record<string, Verb[]>): [string, Verb][] =>
      Object.entries(table).flatMap(([model, verbs]) => verbs.map((verb): [string, Verb] => [model, verb]));
    const allowed = [...pairs(must), ...pairs(may)];
    return [
      ...pairs(must)
        .filter((pair) => !held.some((permission) => grants(permission, ...pair)))
        .map(([model, verb]) => `${name} cannot ${verb} ${model}.`),
      ...held
        .filter((permission) => !allowed.some((pair) => grants(permission, ...pair)))
        .map((permission) => `${name} was given ${permission}.`),
    ];
  };
}
