import { posix } from 'node:path';
import type { Preview } from './preview.js';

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

/** Precedence: a reject rule, the risk of losing data or a tool's demand, an interrupt rule, allow rules, then the mode. */
export function decide({ mode, rules }: Policy, { agent, tool, preview }: PolicyRequest): Verdict {
  const forCall = rules.filter(
    (rule) =>
      [tool, preview.tool ?? tool].some((name) => names(rule, name)) && (rule.agent ?? agent) === agent,
  );
  const parts = partsOf(preview);
  const restriction = (decision: Decision): Rule | undefined =>
    forCall.find((rule) => rule.decision === decision && parts.some((part) => covers(rule, part)));

  const rejecting = restriction('reject');
  if (rejecting) return { decision: 'reject', reason: `the rule "${describeRule(rejecting)}"` };
  if (preview.risk === 'destructive') return { decision: 'interrupt', reason: 'it can lose data' };
  if (preview.requiresApproval) return { decision: 'interrupt', reason: 'the tool requires approval' };
  const asking = restriction('interrupt');
  if (asking) return { decision: 'interrupt', reason: `the rule "${describeRule(asking)}"` };

  const allowing = forCall.filter((rule) => rule.decision === 'allow' && !(preview.opaque && rule.command));
  const allows = (rule: Rule, part: Part): boolean =>
    covers(rule, part) && !(preview.explicit && part.command && !rule.command);
  if (parts.every((part) => allowing.some((rule) => allows(rule, part)))) {
    return { decision: 'allow', reason: 'an allow rule' };
  }
  const unasked = mode === 'yolo' || (mode === 'confirm' && preview.risk === 'read');
  return { decision: unasked ? 'allow' : 'interrupt', reason: `mode ${mode}` };
}

/** The narrowest rules that would let this call run unasked; none where no rule could. */
export function rulesAllowing(tool: string, preview: Preview): Rule[] {
  if (preview.risk === 'destructive' || preview.requiresApproval || preview.opaque) return [];
  if (!preview.commands) return [{ tool: preview.tool ?? tool, decision: 'allow' }];
  const prefixes = new Set(preview.commands.map(commandPrefix));
  return prefixes.has('') ? [] : [...prefixes].map((command) => ({ tool, command, decision: 'allow' }));
}

export function describeRule({ decision, tool, command, path, agent }: Rule): string {
  return [decision, tool, command, path && `in ${path}`, agent && `for ${agent}`].filter(Boolean).join(' ');
}

function names({ tool }: Rule, name: string): boolean {
  return tool.endsWith('*') ? name.startsWith(tool.slice(0, -1)) : tool === name;
}

interface Part {
  command?: string[];
  path?: string;
}

function partsOf({ commands = [], paths = [] }: Preview): Part[] {
  const parts = [...commands.map((command) => ({ command })), ...paths.map((path) => ({ path }))];
  return parts.length > 0 ? parts : [{}];
}

function covers(rule: Rule, { command, path }: Part): boolean {
  const words = rule.command?.trim().split(/\s+/) ?? [];
  if (!words.every((word, index) => command?.[index] === word)) return false;
  if (rule.path === undefined) return true;
  return path !== undefined && !`${posix.relative(rule.path, path)}/`.startsWith('../');
}

/** A rule splits on spaces, so a word that holds one cannot be named, and a shorter prefix would allow too much. */
function commandPrefix(words: string[]): string {
  return words.some((word) => word === '' || /\s/.test(word)) ? '' : words.join(' ');
}
