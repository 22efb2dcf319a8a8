import sliceAnsi from 'slice-ansi';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { counted } from '../../runtime/text.js';
import { groupBy } from '../group-by.js';
import type { Attribute, Entity, Link, Schema } from './graph.js';

/** Past this many, the fields would bury the relations. */
const MOST_BOXES = 30;
const GAP = 2;
const NARROWEST = 24;
const WIDEST_BOX = 36;
/** The borders, and a space inside each. */
const FRAME = 4;
const ENDS: Record<Link['kind'], string> = {
  'many-to-one': '──<',
  'one-to-one': '───',
  'many-to-many': '>─<',
  extends: '◁──',
};

/** Lines of at most `columns` cells: a box for each model, then each model with those that point at it. */
export function drawSchema({ title, entities, links }: Schema, columns: number): string[] {
  const width = Math.max(columns, NARROWEST);
  const prose = (text: string): string[] => wrapAnsi(text, width, { hard: true }).split('\n');
  if (entities.length === 0) return prose(`${title} has no models yet.`);

  const hasBoxes = entities.length <= MOST_BOXES;
  const linked = new Set(links.flatMap(({ from, to }) => [from, to]));
  const alone = entities.map(({ name }) => name).filter((name) => !linked.has(name));
  const kinds = Object.entries(ENDS).filter(([kind]) => links.some((link) => link.kind === kind));
  const legend = [
    ...kinds.map(([kind, end]) => `${end} ${kind === 'many-to-one' ? 'one-to-many' : kind}`),
    ...(hasBoxes ? ['* required', '! unique'] : []),
  ];
  const sections = [
    prose(`${title}: ${counted(entities.length, 'model')}, ${counted(links.length, 'relation')}`),
    hasBoxes ? drawBoxes(entities, width) : [],
    drawLinks(links, width),
    !hasBoxes && alone.length > 0 ? prose(`Without relations: ${alone.join(', ')}`) : [],
    [
      ...(legend.length > 0 ? prose(legend.join('   ')) : []),
      ...(hasBoxes ? [] : prose('Name a module or a model to see its fields.')),
    ],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}

function drawBoxes(entities: Entity[], width: number): string[] {
  const needed = Math.max(
    ...entities.flatMap(({ name, attributes }) => [
      stringWidth(name) + 2,
      ...attributes.map((each) => stringWidth(`${nameOf(each)}  ${typeOf(each)}`)),
    ]),
  );
  const wanted = Math.min(needed + FRAME, WIDEST_BOX, width);
  const count = Math.min(entities.length, Math.floor((width + GAP) / (wanted + GAP)));
  const boxWidth = Math.min(needed + FRAME, Math.floor((width + GAP) / count) - GAP);
  const stacks = Array.from({ length: count }, (): string[] => []);
  for (const entity of entities) {
    const shortest = stacks.reduce((a, b) => (b.length < a.length ? b : a));
    shortest.push(...drawBox(entity, boxWidth));
  }
  return Array.from({ length: Math.max(...stacks.map(({ length }) => length)) }, (_, row) =>
    stacks
      .map((stack) => stack[row] ?? ' '.repeat(boxWidth))
      .join(' '.repeat(GAP))
      .trimEnd(),
  );
}

function drawBox({ name, attributes }: Entity, width: number): string[] {
  const inner = width - FRAME;
  const rows = attributes.flatMap((attribute) => {
    const [left, right] = [clip(nameOf(attribute), inner), clip(typeOf(attribute), inner)];
    const fitsOneLine = stringWidth(left) + stringWidth(right) < inner;
    const beforeType = inner - stringWidth(right);
    return fitsOneLine ? [pad(left, beforeType) + right] : [pad(left, inner), pad('', beforeType) + right];
  });
  return [
    `╭─${pad(` ${clip(name, inner - 1)} `, inner + 1, '─')}╮`,
    ...rows.map((row) => `│ ${row} │`),
    `╰${'─'.repeat(width - 2)}╯`,
  ];
}

function nameOf({ name, required, unique }: Attribute): string {
  return `${name}${required ? '*' : ''}${unique ? '!' : ''}`;
}

function typeOf({ type, relation }: Attribute): string {
  if (relation) return relation === 'one' ? `→ ${type}` : `→ ${type}[]`;
  return type.replace(/^selection.+/, 'selection');
}

/** Lines that join boxes cross beyond reading in real schemas, so each target gets a small tree of its own. */
function drawLinks(links: Link[], width: number): string[] {
  const groups = groupBy(links, (link) => link.to);
  const stem = Math.min(
    Math.max(0, ...[...groups.keys()].map((name) => stringWidth(name))),
    Math.floor(width / 3),
  );
  const busiestFirst = [...groups].sort(([, a], [, b]) => b.length - a.length);
  return busiestFirst.flatMap(([target, group]) => {
    const hasOwnLine = stringWidth(target) > stem;
    const branches = group.map(({ from, field, kind }, index) => {
      const isLast = index === group.length - 1;
      const start =
        index === 0 && !hasOwnLine
          ? pad(`${target} `, stem + 2, '─') + (isLast ? '─' : '┬')
          : pad('', hasOwnLine ? stem - 1 : stem + 2) + (isLast ? '╰' : '├') + (hasOwnLine ? '───' : '');
      return clip(`${start}${ENDS[kind]} ${from}${field && `.${field}`}`, width);
    });
    return hasOwnLine ? [clip(target, width), ...branches] : branches;
  });
}

function pad(text: string, width: number, filler = ' '): string {
  return text + filler.repeat(Math.max(0, width - stringWidth(text)));
}

function clip(text: string, width: number): string {
  return stringWidth(text) <= width ? text : `${sliceAnsi(text, 0, width - 1)}…`;
}
