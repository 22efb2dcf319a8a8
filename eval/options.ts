import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { parseCount } from '../src/cli/action.js';
import { packagePath } from '../src/config/paths.js';
import { PROVIDER_NAMES, providerNamed } from '../src/config/providers.js';
import type { ModelSettings } from '../src/config/schema.js';
import { InputError, messageOf } from '../src/runtime/errors.js';
import { type Case, KINDS } from './case.js';
import { SETS, type SetName } from './cases/index.js';

export const RUN_VERSION = 1;

export interface Options {
  model: string;
  baseUrl?: string;
  contextLength?: number;
  set: SetName | 'all';
  case?: string[];
  kind?: string[];
  timeLimit: number;
  parallel: number;
  verbose?: boolean;
  /** The run's folder. */
  out: string;
  resume?: string;
}

export function readOptions(): Options {
  const list = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.split(',')];
  const program = new Command('npm run eval --')
    .description('Run requests against a real model, and grade the projects that result.')
    .option('--model <provider/name>', 'the model that every agent uses')
    .option('--base-url <url>', "a server in place of the provider's own")
    .option('--context-length <tokens>', "the model's context window", parseCount)
    .addOption(new Option('--set <set>', 'which cases').choices([...Object.keys(SETS), 'all']).default('all'))
    .option('--case <ids>', 'only these cases, separated by commas', list)
    .option('--kind <kinds>', `only these of ${KINDS.join(', ')}`, list)
    .option('--time-limit <seconds>', 'for each case', parseCount, 600)
    .option('--parallel <cases>', 'cases at a time, for a hosted model', parseCount, 1)
    .option('--verbose', 'print each step of the tuning cases as it happens')
    .option('--out <folder>', 'for the results, in place of a new folder in eval/runs')
    .addOption(
      new Option('--resume <folder>', 'carry on with an interrupted run').conflicts([
        'model',
        'baseUrl',
        'contextLength',
        'set',
        'case',
        'kind',
        'timeLimit',
        'out',
      ]),
    )
    .exitOverride()
    .parse();
  const given = program.opts<Partial<Options>>();
  if (given.resume) {
    const { parallel, verbose, resume } = given;
    return { ...storedOptions(resume), parallel, verbose, resume, out: resolve(resume) } as Options;
  }
  const stamp = new Date().toISOString().slice(0, 19);
  const name = `${stamp}-${given.model?.slice(-60)}`.replace(/[^\w.]+/g, '-');
  return {
    ...given,
    model: given.model ?? '',
    out: resolve(given.out ?? packagePath('eval/runs', name)),
  } as Options;
}

function storedOptions(folder: string): Options {
  try {
    const { version, options } = JSON.parse(readFileSync(join(folder, 'run.json'), 'utf8'));
    if (version !== RUN_VERSION) throw new Error(`its format is version ${version}`);
    return options;
  } catch (error) {
    throw new InputError(`${folder} is not a run that can be resumed: ${messageOf(error)}.`);
  }
}

export function modelOf({ model, baseUrl, contextLength }: Options): ModelSettings {
  const [prefix = '', ...rest] = model.split('/');
  const [provider, name] = [providerNamed(prefix), rest.join('/')];
  if (!provider || !name) {
    throw new InputError(
      `Give --model PROVIDER/NAME, where the provider is one of ${PROVIDER_NAMES.join(', ')}.`,
    );
  }
  return { provider, name, base_url: baseUrl, context_length: contextLength };
}

export function casesOf(options: Options): (Case & { set: SetName })[] {
  const inSet = Object.entries(SETS)
    .filter(([set]) => [set, 'all'].includes(options.set))
    .flatMap(([set, cases]) => cases.map((each) => ({ ...each, set: set as SetName })));
  const unknown = [
    ...(options.case ?? []).filter((id) => !inSet.some((each) => each.id === id)),
    ...(options.kind ?? []).filter((kind) => !inSet.some((each) => each.kind === kind)),
  ];
  const chosen = inSet.filter(
    ({ id, kind }) => (options.case?.includes(id) ?? true) && (options.kind?.includes(kind) ?? true),
  );
  if (unknown.length > 0 || chosen.length === 0) {
    throw new InputError(
      `No case matches ${unknown.join(', ') || 'both filters'}.\nKinds: ${KINDS.join(', ')}.\nTuning cases: ${SETS.tuning.map(({ id }) => id).join(', ')}.`,
    );
  }
  // The main job first, so that a slow run which is cut short has measured it.
  return chosen.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}
