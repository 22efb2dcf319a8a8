import { type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { plainText } from '../../runtime/text.js';
import { useTask } from '../client/hooks.js';
import type { LiveSession } from '../client/live-session.js';
import { Approval } from '../parts/approval.js';
import { Empty, Latest, Problem } from '../parts/basics.js';
import { TranscriptItem } from '../parts/item.js';
import { sessionLink } from '../route.js';

const ITEMS_A_PAGE = 60;
/** Within this many pixels of the end, the reader is taken to be following it. */
const NEAR_END = 40;
/** What was typed and not sent, by session, for as long as the page is open. */
export const drafts = new Map<string | undefined, string>();

export function Chat({ session }: { session: LiveSession }): ReactNode {
  const { items, approvals } = session.transcript;
  const pane = useRef<HTMLElement>(null);
  const place = useRef({ top: 0, isFollowing: true });
  useEffect(() => {
    const scroller = pane.current as HTMLElement;
    const observer = new ResizeObserver(() => {
      if (!place.current.isFollowing) return;
      // A request is read from its start, however long it is.
      const request = scroller.querySelector<HTMLElement>('.approval');
      scroller.scrollTop = request ? request.offsetTop - 16 : scroller.scrollHeight;
      place.current.top = scroller.scrollTop;
    });
    observer.observe(scroller.firstElementChild as Element);
    return () => observer.disconnect();
  }, []);
  const onScroll = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = pane.current as HTMLElement;
    if (scrollTop === place.current.top) return;
    place.current = { top: scrollTop, isFollowing: scrollHeight - scrollTop - clientHeight < NEAR_END };
  };
  // What has just been unfolded stays in view.
  const onClick = ({ target }: MouseEvent): void => {
    if ((target as Element).closest('summary, .earlier, .more')) place.current.isFollowing = false;
  };
  const follow = (): void => {
    place.current.isFollowing = true;
  };

  return (
    <>
      <section
        className="pane"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls.
        tabIndex={0}
        ref={pane}
        onScroll={onScroll}
        onClickCapture={onClick}
      >
        <div className="column stack">
          {items.length === 0 && (
            <Empty title="What shall we build?">
              Describe an app or a change, such as “Add a CRM with leads and companies”, or ask about the
              project.
            </Empty>
          )}
          <Latest of={items} page={ITEMS_A_PAGE}>
            {(item, at) => <TranscriptItem key={at} item={item} />}
          </Latest>
          {[...approvals.values()].map((approval, place) => (
            <Approval
              place={place}
              key={approval.approval_id}
              approval={approval}
              onAnswer={(answer) => session.answer(approval.approval_id, answer).then(follow)}
            />
          ))}
        </div>
      </section>
      <Composer session={session} onSend={follow} />
    </>
  );
}

function Composer({ session, onSend }: { session: LiveSession; onSend(): void }): ReactNode {
  const { transcript, isCutShort } = session;
  const [draft, setDraft] = useState(drafts.get(session.id) ?? '');
  useEffect(() => {
    drafts.set(session.id, draft);
  });
  const box = useRef<HTMLTextAreaElement>(null);
  const task = useTask();
  const isWaiting = transcript.approvals.size > 0;
  const isWorking = transcript.isInTurn && !isWaiting && !isCutShort;
  const send = (): void => {
    if (isWorking || !draft.trim()) return;
    task.run(async () => {
      const [from, draftOf] = [location.hash, session.id];
      onSend();
      await session.send(draft);
      // The words stay until the server has them, and so does whatever was typed meanwhile.
      setDraft((typed) => typed.replace(draft, ''));
      drafts.delete(draftOf);
      drafts.delete(session.id);
      const isUnnamed = location.hash === from && !from.startsWith('#/sessions/');
      if (isUnnamed && session.id) location.replace(sessionLink(session.id));
    });
  };
  const command = (action: 'cancel' | 'continue') => (): void => {
    box.current?.focus();
    task.run(() => session.command(action));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    send();
  };

  return (
    <div className="composer column stack">
      <Problem text={task.error} />
      {transcript.isInTurn && (
        <div className="row">
          <span className={`grow muted ${isWorking ? 'busy' : ''}`}>
            {isWorking && plainText(transcript.activity)}
            {isWaiting && 'Waiting for your answer. A new message withdraws the request.'}
            {isCutShort && !isWaiting && 'This turn was cut short.'}
          </span>
          {isCutShort && !isWaiting && (
            <button type="button" onClick={command('continue')}>
              Continue
            </button>
          )}
          <button type="button" onClick={command('cancel')}>
            Stop
          </button>
        </div>
      )}
      <div className="row field">
        <textarea
          ref={box}
          className="grow"
          aria-label="Message"
          placeholder="Message Armature"
          value={draft}
          onChange={({ target }) => setDraft(target.value)}
          onKeyDown={onKeyDown}
        />
        <button
          type="button"
          className="primary"
          disabled={isWorking || task.isBusy || !draft.trim()}
          onClick={send}
        >
          Send
        </button>
      </div>
    </div>
  );
}
