import { memo, type ReactNode } from 'react';
import { plainText, visibleText } from '../../runtime/text.js';
import { formatDuration } from '../format.js';
import type { Item, PlanItem, ToolItem } from '../session/transcript.js';
import { Fold, Scroller, Status } from './basics.js';
import { ChartFigure } from './chart.js';
import { Markdown } from './markdown.js';
import { PreviewBody } from './preview.js';

export const TranscriptItem = memo(({ item }: { item: Item }): ReactNode => {
  switch (item.kind) {
    case 'user':
      return (
        <p className="user">
          <span className="unseen">You: </span>
          {plainText(item.text)}
        </p>
      );
    case 'reply':
      return (
        item.text && (
          <div className="reply">
            {item.agent && <p className="speaker">{plainText(item.agent)}</p>}
            <Markdown text={item.text} />
          </div>
        )
      );
    case 'notice':
      return <p className={`notice ${item.tone}`}>{plainText(item.text)}</p>;
    case 'chart':
      return <ChartFigure chart={item.chart} />;
    case 'tool':
      return <ToolCall call={item} />;
    case 'plan':
      return <PlanSteps plan={item} />;
  }
});

function ToolCall({ call }: { call: ToolItem }): ReactNode {
  const { name, preview, status, output, progress, milliseconds, answeredBy } = call;
  const latest = status === 'running' && (progress ?? output.trimEnd().split('\n').at(-1));
  const summary = (
    <>
      <span className="grow">
        {visibleText(preview?.title ?? name)}
        {latest && <span className="muted"> · {plainText(latest)}</span>}
      </span>
      {!!milliseconds && <span className="muted">{formatDuration(milliseconds)}</span>}
      <Status of={status} />
    </>
  );
  return (
    <Fold className="tool" summary={summary}>
      {() => (
        <div className="stack">
          <p className="muted">{plainText(answeredBy ? `${name} · answered by ${answeredBy}` : name)}</p>
          {preview && <PreviewBody preview={preview} />}
          {!preview?.detail && <pre>{visibleText(JSON.stringify(call.arguments, null, 2))}</pre>}
          {output && (
            <Scroller label="Output" className="output">
              <pre>{plainText(output).trimEnd()}</pre>
            </Scroller>
          )}
        </div>
      )}
    </Fold>
  );
}

export function PlanSteps({ plan, withResults }: { plan: PlanItem; withResults?: boolean }): ReactNode {
  return (
    <div className="card plan">
      <ol aria-label="Plan">
        {plan.steps.map(({ id, agent, task, needs, status, result }) => (
          <li key={id}>
            <div className="row">
              <span className="grow">
                {plainText(task)}{' '}
                <span className="muted">
                  {plainText(withResults ? `${id} · ${agent}` : agent)}
                  {withResults && needs.length > 0 && plainText(` · after ${needs.join(', ')}`)}
                </span>
              </span>
              <Status of={status} />
            </div>
            {withResults && result && <Fold summary="Result">{() => <Markdown text={result} />}</Fold>}
          </li>
        ))}
      </ol>
      {plan.assumptions.length > 0 && (
        <p className="muted">Assumes: {plainText(plan.assumptions.join(' · '))}</p>
      )}
    </div>
  );
}
