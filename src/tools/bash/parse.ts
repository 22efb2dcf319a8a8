import { type CommandArgument, forEachChild, parse, type SyntaxNode, type WordPart } from 'unbash';
import type { Launched, Preview, Words } from '../../runtime/preview.js';
import { type Launch, launchedBy, UNKNOWN } from './wrappers.js';

/** Past these, what a line starts counts as unknown. */
const DEEPEST_WRAPPING = 12;
const MOST_UNWRAPPED = 500;

/** Syntax that only joins or quotes commands. Anything else may do what their words do not show. */
const TRANSPARENT = new Set<SyntaxNode['type']>([
  'Script',
  'Statement',
  'AndOr',
  'Pipeline',
  'Command',
  'Word',
  'Literal',
  'SingleQuoted',
  'DoubleQuoted',
  'Glob',
]);

interface Parsed {
  commands: { written: string[]; known: Words }[];
  opaque: boolean;
  broken: boolean;
}

/** Every command in a line of shell, wherever it stands and whatever starts it, so that the policy can judge each. */
export function commandsIn(line: string): Pick<Preview, 'commands' | 'launched' | 'opaque'> {
  const top = parseLine(line);
  const launched: Launched[] = top.broken ? [{ by: 0, words: UNKNOWN }] : [];
  let { opaque } = top;
  let unwrapped = 0;
  const follow = (by: number, launch: Launch, depth: number): void => {
    if (depth > DEEPEST_WRAPPING || ++unwrapped > MOST_UNWRAPPED) {
      launched.push({ by, words: UNKNOWN });
    } else if (typeof launch === 'string') {
      const inner = parseLine(launch);
      opaque ||= inner.opaque;
      if (inner.broken) launched.push({ by, words: UNKNOWN });
      for (const { known } of inner.commands) follow(by, known, depth + 1);
    } else {
      launched.push({ by, words: launch });
      for (const next of launchedBy(launch)) follow(by, next, depth + 1);
    }
  };
  for (const [by, { known }] of top.commands.entries()) {
    if (known.includes(null)) launched.push({ by, words: known });
    for (const launch of launchedBy(known)) follow(by, launch, 1);
  }
  const commands = top.commands.map(({ written }) => written);
  return { commands, opaque, ...(launched.length > 0 && { launched }) };
}

function parseLine(line: string): Parsed {
  const parsed: Parsed = { commands: [], opaque: false, broken: false };
  const visit = (node: SyntaxNode): void => {
    if (touchesNoFile(node)) return;
    if (node.type === 'Script' && node.errors?.length) parsed.broken = true;
    if ('script' in node && !node.script) parsed.broken = true;
    if (parsed.broken || !TRANSPARENT.has(node.type)) parsed.opaque = true;
    if (node.type === 'Command' && node.name) {
      const words = [node.name, ...node.args];
      const known = words.map((word) => (isFixed(word) ? textOf(word) : null));
      parsed.commands.push({ written: words.map(textOf), known });
    }
    forEachChild(node, visit);
  };
  try {
    visit(parse(line));
  } catch (error) {
    // It is nested too deeply to be read.
    if (!(error instanceof RangeError)) throw error;
    parsed.broken = parsed.opaque = true;
  }
  return parsed;
}

function textOf(word: CommandArgument): string {
  return word.type === 'Word' ? word.value : word.text;
}

function isFixed(word: CommandArgument): boolean {
  const isText = (part: WordPart): boolean =>
    part.type === 'DoubleQuoted'
      ? part.parts.every(isText)
      : ['Literal', 'SingleQuoted', 'AnsiCQuoted'].includes(part.type);
  return word.type !== 'Word' || (word.parts ?? []).every(isText);
}

function touchesNoFile(node: SyntaxNode): boolean {
  if (node.type !== 'Redirect') return false;
  const target = node.target?.text ?? '';
  return target === '/dev/null' || (node.operator === '>&' && /^\d$/.test(target));
}
