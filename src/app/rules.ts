import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Document } from 'yaml';
import { updateSettings } from '../config/edit.js';
import { PROJECT_SETTINGS } from '../config/project.js';
import { policySchema } from '../config/sections/policy.js';
import { digestOf, grantTrust, isTrusted } from '../config/trust.js';
import { expand } from '../config/variables.js';
import { InputError } from '../runtime/errors.js';
import { decide, describeRule, type Rule, type Verdict } from '../runtime/policy.js';
import type { Session } from '../runtime/session.js';
import { bashPreview } from '../tools/bash/tool.js';
import type { App } from './app.js';

/** The one agent that has a shell. */
const SHELL_AGENT = 'solidx_agent';

export interface ListedRule {
  /** From 1, over all origins. */
  number: number;
  origin: 'saved' | 'project' | 'session';
  rule: Rule;
}

export function listRules(app: App, session?: Session): ListedRule[] {
  const { settings, projectRules } = app.governing(session);
  const { rules } = settings.policy;
  const saved = rules.length - projectRules.length;
  // An answer of "always" makes it a rule of the session too, and removing it removes both.
  const unsaved = (session?.state.rules ?? []).filter(
    (rule) => !rules.slice(0, saved).some((each) => isDeepStrictEqual(each, rule)),
  );
  return [...rules, ...unsaved].map((rule, index) => ({
    number: index + 1,
    origin: index < saved ? 'saved' : index < rules.length ? 'project' : 'session',
    rule,
  }));
}

/** Says what was removed, and from where. */
export async function removeRule(app: App, number: string, session?: Session): Promise<string> {
  const all = listRules(app, session);
  const listed = all.find((each) => String(each.number) === number);
  if (!listed) {
    throw new InputError(
      all.length > 0 ? `Give a rule's number, from 1 to ${all.length}.` : 'There are no rules.',
    );
  }
  const { rule, origin } = listed;
  const { root, env } = app.governing(session);
  const file = origin === 'project' ? join(root, PROJECT_SETTINGS) : app.loaded.file;
  const change = (document: Document): void => removeFrom(document, rule, env, file);
  if (origin === 'saved') await app.changeSettings(change);
  if (origin === 'project') await changeProjectSettings(app, root, change);
  if (session?.state.rules.some((each) => isDeepStrictEqual(each, rule))) await session.removeRule(rule);
  return `Removed "${describeRule(rule)}" from ${origin === 'session' ? 'this session' : file}.`;
}

/** The user's own edit keeps the trust that the file had. */
async function changeProjectSettings(
  app: App,
  root: string,
  change: (document: Document) => void,
): Promise<void> {
  const { env } = app.loaded;
  const wasTrusted = isTrusted(root, PROJECT_SETTINGS, { env });
  const text = await updateSettings(join(root, PROJECT_SETTINGS), change, env);
  if (wasTrusted) grantTrust(root, { [PROJECT_SETTINGS]: digestOf(text) }, env);
  app.reloadSettings();
}

function removeFrom(document: Document, rule: Rule, env: NodeJS.ProcessEnv, file: string): void {
  const { rules } = policySchema.parse(expand(document.toJS()?.policy ?? {}, env, []));
  const index = rules.findIndex((each) => isDeepStrictEqual(each, rule));
  if (index < 0)
    throw new InputError(`That rule is not in ${file}. It may be set by ARMATURE_POLICY__RULES.`);
  document.deleteIn(['policy', 'rules', index]);
}

export interface Explanation extends Verdict {
  /** Each command that the policy sees in the line. */
  commands: string[];
}

/** What would happen to a line of shell now. Nothing is run. */
export async function explainCommand(app: App, line: string, session?: Session): Promise<Explanation> {
  const preview = await bashPreview(line);
  const rules = listRules(app, session).map(({ rule }) => rule);
  const verdict = decide(
    { mode: app.governing(session).mode, rules },
    { agent: SHELL_AGENT, tool: 'bash', preview },
  );
  const { commands = [], launched = [], opaque } = preview;
  const inner = launched.filter(({ by, words }) => words[0] !== commands[by]?.[0]).map(({ words }) => words);
  const seen = [...commands, ...inner].map((words) => words.map((word) => word ?? '<unknown>').join(' '));
  const unruly = opaque && verdict.decision === 'interrupt' && verdict.reason.startsWith('mode');
  const reason = unruly
    ? `${verdict.reason}, and no rule for a command allows a line with a variable, a substitution, a redirection or control flow`
    : verdict.reason;
  return { decision: verdict.decision, reason, commands: [...new Set(seen)] };
}

const FATES = { allow: 'would run unasked', interrupt: 'would ask first', reject: 'would be refused' };

export function describeExplanation({ decision, reason, commands }: Explanation): string {
  return [
    `It ${FATES[decision]}, because of ${reason}.`,
    'Judged as:',
    ...commands.map((each) => `  ${each}`),
  ].join('\n');
}

export function describeRules(app: App, session?: Session): string {
  const rules = listRules(app, session);
  const lines = rules.map(
    ({ number, origin, rule }) => `${String(number).padStart(3)}  ${origin.padEnd(7)}  ${describeRule(rule)}`,
  );
  return [
    `Mode ${app.governing(session).mode} decides ${rules.length > 0 ? 'where none of these rules does:' : 'every call, as there are no rules.'}`,
    ...lines,
  ].join('\n');
}
