import { basename } from 'node:path';
import { memo, type ReactNode } from 'react';
import { formatCost } from '../../runtime/format.js';
import type { Mode } from '../../runtime/policy.js';
import { oneLine } from '../../runtime/text.js';
import type { Conversation } from '../conversation.js';
import { formatTokens } from '../text/numbers.js';
import { spread } from '../text/rows.js';
import { style } from '../text/style.js';
import { widthOf } from '../text/width.js';
import { Row, useSize } from './view.js';

export interface Status {
  project: string;
  agent: string;
  model: string;
  mode: Mode;
  context: number;
  contextLength: number | undefined;
  cost: string;
}

/** `root` is the agent that reads the next message. */
export function statusOf(
  { activity, session, isBusy }: Conversation,
  mode: Mode,
  root: { name: string; model: string },
): Status {
  return {
    project: basename(session.state.folder),
    agent: isBusy ? activity.agent : root.name,
    model: activity.model ?? root.model,
    mode,
    context: activity.context,
    contextLength: activity.contextLength,
    cost: formatCost(session.state.totals),
  };
}

const DOT = style.dim(' · ');

export const StatusBar = memo(function StatusBar(status: Status): ReactNode {
  const width = useSize().columns - 3;
  const { project, agent, model, mode, cost } = status;
  const shownMode = mode === 'yolo' ? style.bold(style.bad(mode)) : style.dim(mode);
  const right = [
    shownMode,
    ...[contextUsed(status), cost].filter(Boolean).map((part) => style.dim(part)),
  ].join(DOT);
  // The less room, the less is said; the model goes last.
  const left = [
    [project, agent, model],
    [project, agent.replace(/_agent$/, ''), model],
    [project, model],
    [model],
  ]
    .map((parts) =>
      parts
        .map((part) => oneLine(part))
        .filter(Boolean)
        .join(' · '),
    )
    .find((text, index, all) => widthOf(text + right) + 2 <= width || index === all.length - 1);
  return <Row text={`  ${spread(style.dim(left ?? ''), right, width)}`} />;
});

function contextUsed({ context, contextLength }: Status): string {
  if (context === 0) return '';
  return `${contextLength ? `${Math.ceil((context / contextLength) * 100)}%` : formatTokens(context)} context`;
}
