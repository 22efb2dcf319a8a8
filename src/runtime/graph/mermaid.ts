// Imports nothing, so that a browser page can use it too.

export interface DiagramNode {
  id: string;
  label: string;
  /** Where a run starts or ends. */
  terminal?: boolean;
  status?: string | undefined;
}

export interface Diagram {
  nodes: readonly DiagramNode[];
  /** A `chosen` edge is one of a router's. */
  edges: readonly { from: string; to: string; chosen?: boolean }[];
}

export interface DiagramStep {
  id: string;
  agent: string;
  task: string;
  needs: readonly string[];
  /** `pending`, `running`, or how it ended. Left out for a plan that has not started. */
  status?: string | undefined;
}

const LONGEST_LABEL = 60;
const FAILED = { mark: '✗', style: 'stroke:#cf222e,stroke-width:2px' };
const LEFT_OUT = { mark: '–', style: 'stroke-dasharray:4 4' };
const LOOKS = new Map([
  ['running', { mark: '●', style: 'stroke:#0969da,stroke-width:3px' }],
  ['done', { mark: '✓', style: 'stroke:#1a7f37,stroke-width:2px' }],
  ['failed', FAILED],
  ['limit', FAILED],
  ['cancelled', LEFT_OUT],
  ['skipped', LEFT_OUT],
]);

export function planDiagram(steps: readonly DiagramStep[]): Diagram {
  return {
    nodes: steps.map(({ id, agent, task, status }) => ({
      id,
      label: `${task.trim() === id ? id : shortened(task)} · ${agent}`,
      status,
    })),
    edges: steps.flatMap(({ id, needs }) => needs.map((from) => ({ from, to: id }))),
  };
}

export function planToMermaid(steps: readonly DiagramStep[]): string {
  return toMermaid(planDiagram(steps));
}

/** Nodes are numbered and labels escaped, so no name can be read as Mermaid, Markdown or HTML. */
export function toMermaid({ nodes, edges }: Diagram, escaped = asEntities): string {
  const ids = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const boxes = nodes.map(({ id, label, terminal, status = '' }) => {
    const text = `"${escaped(oneLine(`${LOOKS.get(status)?.mark ?? ''} ${label}`))}"`;
    return `${ids.get(id)}${terminal ? `([${text}])` : `[${text}]`}`;
  });
  const arrows = edges
    .filter(({ from, to }) => ids.has(from) && ids.has(to))
    .map(({ from, to, chosen }) => `${ids.get(from)} ${chosen ? '-.->' : '-->'} ${ids.get(to)}`);
  const styles = nodes.flatMap(({ id, status = '' }) => {
    const look = LOOKS.get(status);
    return look ? `style ${ids.get(id)} ${look.style}` : [];
  });
  return ['flowchart TD', ...boxes, ...arrows, ...styles].join('\n  ');
}

function asEntities(label: string): string {
  return label.replace(/["#$%&*:;<>[\\\]`{|}]/g, (char) => `#${char.charCodeAt(0)};`);
}

function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim();
}

function shortened(text: string): string {
  const chars = [...oneLine(text.slice(0, LONGEST_LABEL * 4))];
  return chars.length > LONGEST_LABEL ? `${chars.slice(0, LONGEST_LABEL - 1).join('')}…` : chars.join('');
}
