import { InputError } from '../runtime/errors.js';
import { explainIssue, type Finding, type Path, reviewSettings } from './problems.js';
import { type Settings, settingsSchema } from './schema.js';
import { applyOverrides, type Data, expand, isData, type Override, parentOf } from './variables.js';
import { YamlError, YamlText } from './yaml.js';

/** Compiling the schema takes longer than reading the settings a few times without. */
const ONCE = { jitless: true, reportInput: true };

export interface SettingsProblem {
  severity: 'error' | 'warning';
  message: string;
  /** Counted from 1. Absent when the value came from `variable` instead. */
  line?: number;
  variable?: string;
}

export interface ParsedSettings {
  /** Absent when any problem is an error. */
  settings?: Settings;
  problems: SettingsProblem[];
}

/** The problems of a settings file's text, in order of line. `env` fills in its variable references. */
export function checkSettingsText(text: string, env: NodeJS.ProcessEnv): SettingsProblem[] {
  return parseSettings(text, env, []).problems;
}

export function parseSettings(text: string, env: NodeJS.ProcessEnv, overrides: Override[]): ParsedSettings {
  let yaml: YamlText;
  let written: unknown;
  try {
    yaml = new YamlText(text);
    written = yaml.data() ?? {};
  } catch (error) {
    if (error instanceof YamlError) return { problems: [{ severity: 'error', ...error.faults[0] }] };
    throw error;
  }
  const findings: Finding[] = [];
  const data = expand(written, env, findings);
  const originOf = (path: Path): Pick<SettingsProblem, 'line' | 'variable'> => {
    const override = overrides.findLast((each) => startsWith(path, each.path) || startsWith(each.path, path));
    if (override) return { variable: override.variable };
    const borrowed = path.join('.') === 'models.default.name' && !yaml.document.hasIn(path);
    return { line: yaml.lineOf(borrowed ? ['model', 'model_name'] : path) };
  };
  if (isData(data)) {
    adoptModelName(data);
    applyOverrides(data, overrides);
  }
  const settings = validate(data, findings);
  const problems = findings
    .map(({ severity, message, path }) => ({ severity, message, ...originOf(path) }))
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  return problems.some(({ severity }) => severity === 'error') ? { problems } : { settings, problems };
}

export function describeProblem(file: string, { line, variable, message }: SettingsProblem): string {
  return `${variable ?? `${file}, line ${line}`}: ${message}`;
}

export function requireValid(file: string, { settings, problems }: ParsedSettings): Settings {
  if (settings) return settings;
  const errors = problems.filter(({ severity }) => severity === 'error');
  throw new InputError(errors.map((problem) => describeProblem(file, problem)).join('\n'));
}

function validate(data: unknown, findings: Finding[]): Settings | undefined {
  let result = settingsSchema.safeParse(data, ONCE);
  if (result.error) {
    const { issues } = result.error;
    const reported = new Set(findings.map(({ path }) => path.join('.')));
    findings.push(...issues.flatMap(explainIssue).filter(({ path }) => !reported.has(path.join('.'))));
    for (const issue of issues) {
      if (issue.code !== 'unrecognized_keys') return undefined;
      for (const key of issue.keys) delete parentOf(data as Data, [...issue.path, key])[key];
    }
    result = settingsSchema.safeParse(data, ONCE);
  }
  if (result.data) findings.push(...reviewSettings(result.data));
  return result.data;
}

function adoptModelName(data: Data): void {
  const name = isData(data.model) && data.model.model_name;
  if (typeof name !== 'string' || !isData(data.models ?? {})) return;
  const model = parentOf(data, ['models', 'default', 'name']);
  if (!model.provider) model.name ??= name;
}

function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((key, index) => String(key) === String(path[index]));
}
