import type { DiagramStep } from '../../runtime/graph/mermaid.js';
import { planRows } from '../transcript/item-rows.js';
import type { Command, CommandContext } from './command.js';

export const plan: Command = {
  name: 'plan',
  argument: '[graph|mermaid]',
  choices: [
    { text: 'graph', note: 'Draw it as boxes and arrows' },
    { text: 'mermaid', note: 'Print it as Mermaid' },
  ],
  summary: 'Show the latest plan and how far it got',
  async run(context, argument) {
    const { conversation } = context;
    const form = argument.trim().toLowerCase();
    const latest = structuredClone(conversation.transcript.latestPlan);
    if (!latest) conversation.notice('There is no plan in this session yet.');
    else if (form === 'graph' || form === 'mermaid') await showSteps(context, latest.steps, form);
    else if (form) conversation.notice('Use /plan, /plan graph or /plan mermaid.', 'error');
    else conversation.transcript.add({ kind: 'custom', rows: (width) => planRows(latest, width) });
  },
};

export async function showSteps(
  { conversation, print }: CommandContext,
  steps: readonly DiagramStep[],
  form: 'graph' | 'mermaid',
): Promise<void> {
  const { planDiagram, planToMermaid } = await import('../../runtime/graph/mermaid.js');
  if (form === 'mermaid') return print(`\`\`\`mermaid\n${planToMermaid(steps)}\n\`\`\``);
  const { drawFlowchart } = await import('../text/flowchart.js');
  const rows = (width: number): string[] =>
    drawFlowchart(planDiagram(steps), width - 2).map((row) => `  ${row}`);
  conversation.transcript.add({ kind: 'custom', rows });
}
