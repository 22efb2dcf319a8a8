import { renderMermaidSVG } from 'beautiful-mermaid';
import { type Diagram, toMermaid } from '../../runtime/graph/mermaid.js';

const LOOK = {
  bg: 'light-dark(#ffffff,#171a21)',
  fg: 'light-dark(#1b1f27,#e4e7ee)',
  muted: 'light-dark(#596273,#9ba4b5)',
  line: 'light-dark(#7b8494,#7b8494)',
  font: 'system-ui',
  transparent: true,
  padding: 16,
};
const LABEL_ROW = /\S.{0,29}(?=\s|$)|\S{1,30}/gu;
/** The library reads no escapes, so signs travel as private characters and are put back in the drawing. */
const PRIVATE = 0xe000;

export function flowchartSvg(diagram: Diagram): string {
  const hidden = (row: string): string =>
    row.replace(/["&*<>[\\\]~]/g, (sign) => String.fromCharCode(PRIVATE + sign.charCodeAt(0)));
  const rows = (label: string): string[] =>
    label.split(/ · (?=\S+$)/).flatMap((part) => part.match(LABEL_ROW) ?? []);
  const source = toMermaid(diagram, (label) => rows(label).map(hidden).join('<br>'));
  return svgOf(source).replace(/[\ue021-\ue07e]/g, (char) => `&#${char.charCodeAt(0) - PRIVATE};`);
}

/** The library would draw the quotes around a name, and leave out a many-to-many relation. */
export function entitiesSvg(mermaid: string): string {
  return svgOf(mermaid.replace(/^ {2}".*/gm, (line) => line.replaceAll('"', '').replace('}o--', 'o{--')));
}

/** Without the fonts that the library would have the browser fetch. */
function svgOf(source: string): string {
  return renderMermaidSVG(source, LOOK)
    .replace(/<style>(?:\s*@import .*)*/, '<style>:root { color-scheme: light dark; }')
    .replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}
