import { posix } from 'node:path';
import { type Match, resembles, startsWith, wordsOf } from './command-match.js';
import type { Launched, Preview, Words } from './preview.js';

export type Mode = 'confirm' | 'human' | 'yolo';
export type Decision = 'allow' | 'interrupt' | 'reject';

export interface Rule {
  /** A tool's name. A `*` at its end stands for any rest. */
  tool: string;
  agent?: string | undefined;
  /** A prefix of a command's words. */
  command?: string | undefined;
  /** A file or folder, relative to the project. */
  path?: string | undefined;
  decision: Decision;
}

export interface Policy {
  mode: Mode;
  rules: readonly Rule[];
}

export interface Verdict {
  decision: Decision;
  reason: string;
}

export interface PolicyRequest {
  agent: string;
  tool: string;
  preview: Preview;
}

/**
 * Precedence: a reject rule, the risk of losing data or a tool's demand, an interrupt rule,
 * a command that may be one of those that such rules name, allow rules, then the mode.
 */
export function decide({ mode, rules }: Policy, request: PolicyRequest): Verdict {
  const { preview } = request;
  const forCall = rules.filter((rule) => isFor(rule, request));
  const ruled = forCall.length > 0 ? byRules(forCall, preview) : undefined;
  if (ruled?.decision === 'reject') return ruled;
  if (preview.risk === 'destructive') return { decision: 'interrupt', reason: 'it can lose data' };
  if (preview.requiresApproval) return { decision: 'interrupt', reason: 'the tool requires approval' };
  const unasked = mode === 'yolo' || (mode === 'confirm' && preview.risk === 'read');
  return ruled ?? { decision: unasked ? 'allow' : 'interrupt', reason: `mode ${mode}` };
}

function isFor(rule: Rule, { agent, tool, preview }: PolicyRequest): boolean {
  const isNamed = namesTool(rule.tool, tool) || namesTool(rule.tool, preview.tool ?? tool);
  return isNamed && (rule.agent ?? agent) === agent;
}

/** Nothing where they leave it to the mode. */
function byRules(rules: Rule[], preview: Preview): Verdict | undefined {
  const parts = partsOf(preview);
  const launched = preview.launched ?? [];
  const restriction = (decision: Decision, among: Part[], match: Match): Rule | undefined =>
    rules.find((rule) => rule.decision === decision && among.some((part) => restricts(rule, part) === match));

  const everything = [...parts, ...launched];
  const restricting = restriction('reject', everything, 'yes') ?? restriction('interrupt', everything, 'yes');
  if (restricting) return { decision: restricting.decision, reason: named([restricting]) };

  const allowing = rules.filter(
    (rule) => rule.decision === 'allow' && !preview.preliminary && !(preview.opaque && rule.command),
  );
  const unsettled = launched.filter((each) => !allowing.some((rule) => spellsOut(rule, each, preview)));
  const doubted = restriction('reject', unsettled, 'maybe') ?? restriction('interrupt', unsettled, 'maybe');
  if (doubted) {
    return {
      decision: 'interrupt',
      reason: `${named([doubted])}, as the line does not show all that it runs`,
    };
  }

  const used = [
    ...parts.map((part) => allowing.find((rule) => allows(rule, part, preview))),
    ...unsettled.map((each) =>
      allowing.find((rule) => allows(rule, each, preview) || namesProgram(rule, each, preview)),
    ),
  ];
  return used.every((rule) => rule !== undefined)
    ? { decision: 'allow', reason: named([...new Set(used)]) }
    : undefined;
}

/** The narrowest rules that would let this call run unasked; none where no rule could. */
export function rulesAllowing(tool: string, preview: Preview): Rule[] {
  if (preview.risk === 'destructive' || preview.requiresApproval || preview.preliminary || preview.opaque)
    return [];
  if (!preview.commands) return [{ tool: preview.tool ?? tool, decision: 'allow' }];
  const prefixes = new Set(preview.commands.map(commandPrefix));
  return prefixes.has('') ? [] : [...prefixes].map((command) => ({ tool, command, decision: 'allow' }));
}

export function describeRule({ decision, tool, command, path, agent }: Rule): string {
  return [decision, tool, command, path && `in ${path}`, agent && `for ${agent}`].filter(Boolean).join(' ');
}

export function namesTool(tool: string, name: string): boolean {
  return tool.endsWith('*') ? name.startsWith(tool.slice(0, -1)) : tool === name;
}

function named(rules: Rule[]): string {
  const quoted = rules.map((rule) => `"${describeRule(rule)}"`);
  return `the rule${rules.length > 1 ? 's' : ''} ${quoted.join(', ')}`;
}

interface Part {
  words?: Words;
  path?: string;
}

function partsOf({ commands = [], paths = [] }: Preview): Part[] {
  const parts = [...commands.map((words) => ({ words })), ...paths.map((path) => ({ path }))];
  return parts.length > 0 ? parts : [{}];
}

function restricts(rule: Rule, { words = [], path }: Part): Match {
  if (!coversPath(rule, path)) return 'no';
  return rule.command === undefined ? 'yes' : resembles(words, wordsOf(rule.command));
}

function allows(rule: Rule, { words, path }: Part, { explicit }: Preview): boolean {
  if (explicit && words && !rule.command) return false;
  return startsWith(words ?? [], wordsOf(rule.command)) && coversPath(rule, path);
}

/** The rule is the whole command as written, so whoever made it has seen what that starts. */
function spellsOut(rule: Rule, { by }: Launched, preview: Preview): boolean {
  const words = preview.commands?.[by] ?? [];
  return (
    rule.command !== undefined &&
    wordsOf(rule.command).length === words.length &&
    allows(rule, { words }, preview)
  );
}

/** A rule for `timeout 60 npm test` covers the `npm` in it; one for `timeout` alone covers no other program. */
function namesProgram(rule: Rule, { by, words: [program] }: Launched, preview: Preview): boolean {
  const words = preview.commands?.[by] ?? [];
  return wordsOf(rule.command).some((word) => word === program) && allows(rule, { words }, preview);
}

function coversPath(rule: Rule, path: string | undefined): boolean {
  if (rule.path === undefined) return true;
  return path !== undefined && !`${posix.relative(rule.path, path)}/`.startsWith('../');
}

/** A rule splits on spaces, so a word that holds one cannot be named, and a shorter prefix would allow too much. */
function commandPrefix(words: string[]): string {
  return words.some((word) => word === '' || /\s/.test(word)) ? '' : words.join(' ');
}
