import { Component, type ReactNode, useCallback, useEffect, useState } from 'react';
import { messageOf } from '../runtime/errors.js';
import { counted, plainText } from '../runtime/text.js';
import type { SessionInfo } from '../server/protocol.js';
import type { Api } from './client/api.js';
import { useResource } from './client/hooks.js';
import { LiveSession } from './client/live-session.js';
import { Empty, focusHeading, PageHeader, Problem, Status } from './parts/basics.js';
import { type Route, sessionLink, type Tab, useRoute } from './route.js';
import { History } from './views/history.js';
import { Inbox } from './views/inbox.js';
import { SchemaView } from './views/schema.js';
import { SessionView } from './views/session.js';

const POLL_MS = 5000;
const RECENT_SESSIONS = 15;
const PAGES = { inbox: 'Inbox', sessions: 'Sessions', schema: 'Schema' };

export function Shell({ api }: { api: Api }): ReactNode {
  const route = useRoute();
  const recent = useResource(
    useCallback(() => api.sessions(RECENT_SESSIONS), [api]),
    POLL_MS,
  );
  const inbox = useResource(
    useCallback(() => api.inbox({ brief: true }), [api]),
    POLL_MS,
  );
  const refresh = useCallback(() => {
    recent.reload();
    inbox.reload();
  }, [recent.reload, inbox.reload]);
  const waiting = inbox.value?.length ?? 0;
  const sessions = recent.value?.filter(({ turn_count }) => turn_count > 0) ?? [];
  const id = route.page === 'session' ? route.id : undefined;
  const shown = sessions.find(({ session_id }) => session_id === id);
  const title = shown ? plainText(shown.preview) : titleOf(route);
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ''}${title} · Armature Studio`;
  }, [title, waiting]);
  useEffect(() => {
    if (route.page === 'inbox') refresh();
    const composer = document.querySelector('textarea');
    if (composer && (!id || document.activeElement === composer)) composer.focus();
    else focusHeading();
  }, [route.page, id, refresh]);

  return (
    <div className="shell">
      <header>
        <button type="button" className="skip" onClick={focusHeading}>
          Skip to the content
        </button>
        <Sidebar route={route} waiting={waiting} sessions={sessions} />
        <button type="button" className="sign-out" onClick={() => api.signOut('')}>
          Sign out
        </button>
        <p className="unseen" role="status">
          {waiting > 0 && `${counted(waiting, 'request')} in the inbox.`}
        </p>
      </header>
      <main>
        <Boundary key={route.page}>
          {route.page === 'session' && (
            <OpenSession api={api} id={id} tab={route.tab} info={shown} onProgress={refresh} />
          )}
          {route.page === 'inbox' && <Inbox api={api} brief={inbox} onAnswered={refresh} />}
          {route.page === 'sessions' && <History api={api} onDeleted={refresh} />}
          {route.page === 'schema' && <SchemaView api={api} subject={route.subject} />}
          {route.page === 'unknown' && (
            <>
              <PageHeader title={title} />
              <Empty title="There is no such page">Check the address, or choose a page from the menu.</Empty>
            </>
          )}
        </Boundary>
      </main>
    </div>
  );
}

function titleOf(route: Route): string {
  if (route.page === 'session') return route.id ? 'Session' : 'New session';
  return route.page === 'unknown' ? 'Not found' : PAGES[route.page];
}

function Sidebar({
  route,
  waiting,
  sessions,
}: {
  route: Route;
  waiting: number;
  sessions: SessionInfo[];
}): ReactNode {
  const current = (isHere: boolean): 'page' | undefined => (isHere ? 'page' : undefined);
  const isSession = (id?: string): boolean => route.page === 'session' && route.id === id;
  return (
    <>
      <p className="brand">
        <img src="studio/icon.svg" alt="" />
        <span>Armature Studio</span>
      </p>
      <nav aria-label="Pages">
        <a href="#/" aria-current={current(isSession())}>
          New session
        </a>
        {Object.entries(PAGES).map(([page, name]) => (
          <a key={page} href={`#/${page}`} aria-current={current(route.page === page)}>
            {name}
            {page === 'inbox' && waiting > 0 && <span className="count">{waiting}</span>}
          </a>
        ))}
      </nav>
      <nav className="recent" aria-label="Recent sessions">
        {sessions.length > 0 && <p className="speaker">Recent</p>}
        {sessions.map(({ session_id, preview, state }) => (
          <a key={session_id} href={sessionLink(session_id)} aria-current={current(isSession(session_id))}>
            <span className="clipped">{plainText(preview)}</span>
            {state !== 'done' && state !== 'cancelled' && <Status of={state} />}
          </a>
        ))}
      </nav>
    </>
  );
}

interface OpenSessionProps {
  api: Api;
  id: string | undefined;
  tab: Tab;
  info: SessionInfo | undefined;
  onProgress(): void;
}

/** A new session keeps its connection when it gets its id, so that its first reply streams. */
function OpenSession({ api, id, tab, info, onProgress }: OpenSessionProps): ReactNode {
  const opened = (key: number): { id: typeof id; session: LiveSession; key: number } => ({
    id,
    key,
    session: new LiveSession(api, id),
  });
  const [open, setOpen] = useState(() => opened(0));
  const { session, key } = open;
  if (open.id !== id) setOpen(id && session.id === id ? { ...open, id } : opened(key + 1));
  useEffect(() => () => session.close(), [session]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a resting session wakes when another client stirs it.
  useEffect(() => session.wake(), [session, info?.last_active_at]);
  return <SessionView key={key} session={session} tab={tab} onProgress={onProgress} />;
}

/** A view that fails to draw leaves the others within reach. */
class Boundary extends Component<{ children: ReactNode }, { failure: string }> {
  override state = { failure: '' };

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: `This page could not be shown: ${messageOf(error)}` };
  }

  override render(): ReactNode {
    const { failure } = this.state;
    return failure ? <Problem text={failure} retry={() => location.reload()} /> : this.props.children;
  }
}
