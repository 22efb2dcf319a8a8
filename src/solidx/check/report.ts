import { relative } from 'node:path';
import { counted, visibleText } from '../../runtime/text.js';
import { groupBy } from '../group-by.js';
import type { Finding } from './index.js';

type Paint = (text: string) => string;
type Style = Record<'bold' | 'dim' | 'red' | 'yellow', Paint>;

const PLAIN: Style = { bold: String, dim: String, red: String, yellow: String };

/** Names each file as it would be typed in `folder`. */
export function relativeTo(folder: string, findings: Finding[]): Finding[] {
  return findings.map((finding) => {
    const near = relative(folder, finding.file);
    return { ...finding, file: near.length < finding.file.length ? near : finding.file };
  });
}

/** Grouped by code, errors first, with each place in the form that terminals and editors open. */
export function describeFindings(findings: Finding[], style = PLAIN): string {
  const groups = groupBy(errorsFirst(findings), ({ code }) => code);
  return [...groups.values()].map((group) => `${describeGroup(group, style)}\n\n`).join('');
}

export function errorsFirst(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
}

function describeGroup(group: Finding[], style: Style): string {
  const [{ severity, code }] = group as [Finding];
  const heading = `${(severity === 'error' ? style.red : style.yellow)(severity)} ${style.bold(code)} (${group.length})`;
  const lines = group.flatMap(({ file, line, column, message, remedy }, index) => [
    `  ${style.dim(escaped(`${file}:${line}:${column}`))}`,
    `    ${escaped(message)}`,
    // A remedy that a run of findings shares is given once, after the last.
    ...(group[index + 1]?.remedy === remedy ? [] : [`    → ${escaped(remedy)}`]),
  ]);
  return [heading, ...lines].join('\n');
}

/** `fixWith` is how the reader would ask for the repairs. */
export function countFindings(findings: Finding[], modules: number, fixWith: string): string {
  const scope = `in ${counted(modules, 'module')}`;
  if (findings.length === 0) return `No faults ${scope}.`;
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const fixable = findings.filter((finding) => finding.fixable).length;
  const offer = fixable > 0 ? `; ${fixWith} repairs ${fixable}` : '';
  return `${counted(errors, 'error')} and ${counted(findings.length - errors, 'warning')} ${scope}${offer}.`;
}

function escaped(text: string): string {
  return visibleText(text).replaceAll('\n', '\\n');
}
