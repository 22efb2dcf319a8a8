import type { ReactNode } from 'react';
import { formatCost, formatTime } from '../../runtime/format.js';
import { plainText } from '../../runtime/text.js';
import type { LiveSession } from '../client/live-session.js';
import { formatCount, formatDuration } from '../format.js';
import { Latest, Scroller } from '../parts/basics.js';
import type { Span, Spending, Turn } from '../session/timeline.js';

const TURNS_A_PAGE = 10;
const HEADING_LENGTH = 200;
const KINDS = { model: 'Model', tool: 'Tool', approval: 'Approval' };

export function TimelineView({ session }: { session: LiveSession }): ReactNode {
  return (
    <Scroller label="Timeline" className="pane">
      <div className="column wide stack">
        <Latest of={session.timeline.turns} page={TURNS_A_PAGE}>
          {(turn, at) => <TurnTable key={at} turn={turn} number={at + 1} />}
        </Latest>
      </div>
    </Scroller>
  );
}

function TurnTable({ turn, number }: { turn: Turn; number: number }): ReactNode {
  return (
    <div className="card timeline">
      <div className="row">
        <h2 className="grow clipped">
          {number}. {plainText(turn.text.slice(0, HEADING_LENGTH))}
        </h2>
        <span className="muted">{formatTime(turn.start * 1000)}</span>
      </div>
      <Scroller label={`Steps of turn ${number}`}>
        <table>
          <thead>
            <tr>
              <th className="step">Step</th>
              <th className="agent">Agent</th>
              <th>When</th>
              {['Took', 'Tokens in', 'Out', 'Cost'].map((name) => (
                <th key={name} className="number">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {turn.spans.map((span, at) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: rows hold no state.
              <SpanRow key={at} span={span} turn={turn} />
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th colSpan={3}>Whole turn</th>
              <Figures of={turn} />
            </tr>
          </tfoot>
        </table>
      </Scroller>
    </div>
  );
}

function SpanRow({ span, turn }: { span: Span; turn: Turn }): ReactNode {
  const { kind, label, agent, outcome, start, end = turn.end } = span;
  const share = (seconds: number): string =>
    `${Math.min(100, (100 * seconds) / (turn.end - turn.start || 1))}%`;
  return (
    <tr>
      <td>
        <span className="muted">{KINDS[kind]}</span> {plainText(label)}
        {outcome && <span className="muted"> · {plainText(outcome)}</span>}
      </td>
      <td className="muted">
        {plainText(agent)
          .replace(/_agent$/, '')
          .replaceAll('_', ' ')}
      </td>
      <td>
        <div className="track" role="img" aria-label={`${formatDuration((start - turn.start) * 1000)} in`}>
          <div
            className={`bar-${kind}`}
            style={{ left: share(start - turn.start), width: share(end - start) }}
          />
        </div>
      </td>
      <Figures of={span} />
    </tr>
  );
}

function Figures({
  of: { start, end, spending },
}: {
  of: { start: number; end?: number; spending?: Spending };
}): ReactNode {
  return (
    <>
      <td className="number">{end === undefined ? '…' : formatDuration((end - start) * 1000)}</td>
      <td className="number">{spending && formatCount(spending.inputTokens)}</td>
      <td className="number">{spending && formatCount(spending.outputTokens)}</td>
      <td className="number cost">{spending && formatCost(spending)}</td>
    </>
  );
}
