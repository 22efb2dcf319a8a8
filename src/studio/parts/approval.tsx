import { type MouseEvent, type ReactNode, useEffect, useId, useState } from 'react';
import { formatTime } from '../../runtime/format.js';
import type { Risk } from '../../runtime/preview.js';
import { visibleText } from '../../runtime/text.js';
import type { WireAnswer, WireApproval } from '../../server/protocol.js';
import { useTask } from '../client/hooks.js';
import { Fold, focusHeading, Problem } from './basics.js';
import { PreviewBody } from './preview.js';

/** A click that was on its way before the request appeared, or moved up, is not an answer to it. */
const UNARMED_MS = 600;

const RISKS: Record<Risk, string> = {
  read: 'Only reads',
  write: 'Changes files',
  execute: 'Runs on the server',
  external: 'Left to another service',
  destructive: 'Can lose data',
};

interface ApprovalProps {
  approval: WireApproval;
  /** Its position in the list. */
  place: number;
  /** Where it comes from, among those of other sessions. */
  origin?: ReactNode;
  onAnswer(answer: WireAnswer): Promise<void>;
}

/** It never takes the focus and has no shortcut, so no key that was meant for something else can answer it. */
export function Approval({ approval, place, origin, onAnswer }: ApprovalProps): ReactNode {
  const { preview, agent, tool_name, reason, repeat, timestamp } = approval;
  const isGrave = preview.risk === 'destructive' || repeat;
  const titleId = useId();
  const task = useTask();
  const [armedAt, setArmedAt] = useState<number>();
  const isArmed = armedAt === place;
  const [isAccepted, setAccepted] = useState(false);
  const [objection, setObjection] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setArmedAt(place), UNARMED_MS);
    return () => clearTimeout(timer);
  }, [place]);
  // The second half of a double click would land on whichever request had moved up.
  const answering =
    (answer: WireAnswer) =>
    (click: MouseEvent): void => {
      if (click.detail <= 1) task.run(() => onAnswer(answer).then(focusHeading));
    };

  return (
    <article className={`approval ${isGrave ? 'grave' : ''}`} aria-labelledby={titleId}>
      <div className="row">
        <h2 id={titleId} className="grow">
          {visibleText(preview.title)}
        </h2>
        <span className={`risk ${preview.risk}`}>{RISKS[preview.risk]}</span>
      </div>
      <p className="muted">
        {visibleText(`${agent} asks to use ${tool_name} · ${reason}`)} · {formatTime(timestamp * 1000)}
        {origin && <> · {origin}</>}
      </p>
      <PreviewBody preview={preview} />
      {!preview.detail?.text && (
        <Fold summary="Arguments" startsOpen>
          {() => <pre>{visibleText(JSON.stringify(approval.arguments, null, 2))}</pre>}
        </Fold>
      )}
      <div className="answers">
        {isGrave && (
          <label className="check">
            <input
              type="checkbox"
              checked={isAccepted}
              onChange={({ target }) => setAccepted(target.checked)}
            />
            {repeat ? 'I accept that this may already have run once' : 'I accept that this can lose data'}
          </label>
        )}
        <Problem text={task.error} />
        <div className="row">
          <input
            className="grow"
            aria-label="Reason for rejecting"
            placeholder="Reason for rejecting (optional)"
            maxLength={10_000}
            value={objection}
            onChange={({ target }) => setObjection(target.value)}
          />
          <button
            type="button"
            disabled={!isArmed}
            onClick={answering({ decision: 'reject', reason: objection.trim() })}
          >
            Reject
          </button>
          <button
            type="button"
            className={isGrave ? 'danger' : 'primary'}
            disabled={!isArmed || (isGrave && !isAccepted)}
            onClick={answering({ decision: 'allow' })}
          >
            Approve
          </button>
        </div>
      </div>
    </article>
  );
}
