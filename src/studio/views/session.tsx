import { type ReactNode, useEffect, useState, useSyncExternalStore } from 'react';
import { formatCost } from '../../runtime/format.js';
import { counted, plainText } from '../../runtime/text.js';
import { formatTokens } from '../../ui/text/numbers.js';
import type { LiveSession } from '../client/live-session.js';
import { Empty, Loading, PageHeader } from '../parts/basics.js';
import { sessionLink, TABS, type Tab } from '../route.js';
import { Chat } from './chat.js';
import { PlanView } from './plan.js';
import { TimelineView } from './timeline.js';

const TITLE_LENGTH = 120;
const SPOKEN_LENGTH = 600;
const VIEWS = { chat: Chat, timeline: TimelineView, plan: PlanView };

interface SessionProps {
  session: LiveSession;
  tab: Tab;
  /** A turn began or ended, or its requests changed. */
  onProgress(): void;
}

export function SessionView({ session, tab, onProgress }: SessionProps): ReactNode {
  useSyncExternalStore(session.subscribe, session.snapshot);
  const { id, link, transcript, timeline } = session;
  const { turns, spending } = timeline;
  const title = turns[0]?.text.trim().slice(0, TITLE_LENGTH).split('\n')[0];
  const news = newsOf(session);
  // What had already happened when the session was opened is not news.
  const [isFollowed, setFollowed] = useState(false);
  if (transcript.isInTurn && !isFollowed) setFollowed(true);
  useEffect(() => {
    if (isFollowed && news) onProgress();
  }, [isFollowed, news, onProgress]);

  const isAwaited = !title && (link === 'loading' || link === 'reconnecting');
  const View = VIEWS[tab];
  return (
    <>
      <PageHeader title={title ?? (link === 'resting' || link === 'live' ? 'New session' : 'Session')}>
        {id && title && link !== 'gone' && (
          <>
            <span className="muted totals">
              {counted(turns.length, 'turn')} · {formatTokens(spending.inputTokens + spending.outputTokens)}{' '}
              tokens · {formatCost(spending)}
            </span>
            <nav className="tabs" aria-label="Views of this session">
              {TABS.map((name) => (
                <a key={name} href={sessionLink(id, name)} aria-current={name === tab ? 'page' : undefined}>
                  {name.replace(/./, (first) => first.toUpperCase())}
                </a>
              ))}
            </nav>
          </>
        )}
      </PageHeader>
      <div role="status">
        {link === 'reconnecting' && (
          <p className="notice warning banner">{plainText(session.trouble)} Reconnecting…</p>
        )}
      </div>
      <p className="unseen" role="status">
        {isFollowed && plainText(news)}
      </p>
      {link === 'gone' ? (
        <Empty title="There is no such session">
          It was deleted, is someone else's, or was begun in the terminal.{' '}
          <a href="#/sessions">See your sessions</a>.
        </Empty>
      ) : isAwaited ? (
        <Loading />
      ) : (
        <View session={session} />
      )}
    </>
  );
}

/** For a screen reader, which would stutter through a stream. */
function newsOf({ transcript: { approvals, isInTurn, ending } }: LiveSession): string {
  if (approvals.size > 0) {
    return `Approval needed: ${[...approvals.values()].map(({ preview }) => preview.title).join('; ')}`;
  }
  return isInTurn ? 'Working.' : `Finished. ${ending.slice(0, SPOKEN_LENGTH)}`;
}
