import { renderMermaidASCII } from 'beautiful-mermaid';
import { type Diagram, toMermaid } from '../../runtime/graph/mermaid.js';
import { oneLine, plainText } from '../../runtime/text.js';
import { hang, wrap } from './rows.js';
import { graphemes, widthOf } from './width.js';

const LABEL_WIDTHS = [44, 24, 14];
/** Past this the lines cannot be told apart, and routing them takes seconds. */
const MOST_EDGES = 60;
/** The library counts characters, so a wide one is given a second, which is taken out of the drawing. */
const FILLER = '\ue000';

/** Boxes and arrows, with narrower labels if need be. What still does not fit is listed. */
export function drawFlowchart(diagram: Diagram, width: number): string[] {
  for (const labelWidth of diagram.edges.length > MOST_EDGES ? [] : LABEL_WIDTHS) {
    const source = toMermaid(diagram, (label) => wrap(drawable(label), labelWidth).map(padded).join('<br>'));
    const rows = renderMermaidASCII(source, {
      colorMode: 'none',
      paddingX: 3,
      paddingY: 3,
      boxBorderPadding: 0,
    })
      .replaceAll(FILLER, '')
      .split('\n')
      .map((row) => row.trimEnd());
    if (rows.every((row) => widthOf(row) <= width)) return rows;
  }
  return diagram.nodes.flatMap(({ id, label, status }) => {
    const after = diagram.edges.filter(({ to }) => to === id).map(({ from }) => from);
    const notes = [status, after.length > 0 && `after ${after.join(', ')}`].filter(Boolean).join(', ');
    return hang('• ', oneLine(`${id}: ${label}${notes && ` (${notes})`}`), width);
  });
}

const LOOKALIKES: Record<string, string> = {
  '"': '”',
  '[': '(',
  ']': ')',
  '<': '‹',
  '>': '›',
  '*': '∗',
  '\\': '∖',
  '~': '∼',
};

/** The library reads no escapes, so what it would take for syntax or markup is swapped. */
function drawable(label: string): string {
  return plainText(label).replace(/["[\]<>*\\~]/g, (char) => LOOKALIKES[char] ?? char);
}

function padded(line: string): string {
  const cells = graphemes(line).map((char) => {
    const short = widthOf(char) - char.length;
    return short < 0 ? '·'.repeat(widthOf(char)) : char + FILLER.repeat(short);
  });
  return ` ${cells.join('')} `;
}
