import debounce from 'lodash-es/debounce.js';
import { type ReactNode, useCallback, useState } from 'react';
import { formatCost, formatTime } from '../../runtime/format.js';
import { plainText } from '../../runtime/text.js';
import type { SessionInfo } from '../../server/protocol.js';
import type { Api } from '../client/api.js';
import { useResource, useTask } from '../client/hooks.js';
import { formatCount } from '../format.js';
import { Empty, focusHeading, Loaded, PageHeader, Problem, Scroller, Status } from '../parts/basics.js';
import { sessionLink } from '../route.js';

/** The most that the server lists. */
const MOST_SESSIONS = 1000;
const SESSIONS_A_PAGE = 50;
const TYPING_MS = 200;
const POLL_MS = 30_000;

export function History({ api, onDeleted }: { api: Api; onDeleted(): void }): ReactNode {
  const [asked, setAsked] = useState({ limit: SESSIONS_A_PAGE, search: '' });
  const { limit, search } = asked;
  const sessions = useResource(
    useCallback(() => api.sessions(limit, search), [api, limit, search]),
    POLL_MS,
  );
  const [onSearch] = useState(() =>
    debounce((text: string) => setAsked({ limit: SESSIONS_A_PAGE, search: text.trim() }), TYPING_MS),
  );
  const task = useTask();
  const remove = ({ session_id, preview }: SessionInfo): void => {
    if (!confirm(`Delete “${plainText(preview)}” for good? What it changed in the project stays.`)) return;
    task.run(async () => {
      await api.deleteSession(session_id);
      sessions.reload();
      onDeleted();
      focusHeading();
    });
  };
  return (
    <>
      <PageHeader title="Sessions">
        <input
          type="search"
          aria-label="Search sessions"
          placeholder="Search"
          maxLength={200}
          onChange={({ target }) => onSearch(target.value)}
        />
      </PageHeader>
      <div className="pane">
        <div className="column wide stack">
          <Problem text={task.error} />
          <Loaded from={sessions}>
            {(all) =>
              all.some(hasMessage) ? (
                <SessionTable sessions={all.filter(hasMessage)} onDelete={remove} />
              ) : (
                <Empty title={search ? 'No session matches' : 'No sessions yet'}>
                  <a href="#/">Start a new one</a>.
                </Empty>
              )
            }
          </Loaded>
          {sessions.value?.length === limit &&
            (limit < MOST_SESSIONS ? (
              <button
                type="button"
                className="more"
                onClick={() => setAsked({ search, limit: Math.min(limit * 4, MOST_SESSIONS) })}
              >
                Show more
              </button>
            ) : (
              <p className="muted more">Search to find older ones.</p>
            ))}
        </div>
      </div>
    </>
  );
}

function hasMessage({ turn_count }: SessionInfo): boolean {
  return turn_count > 0;
}

function SessionTable(props: { sessions: SessionInfo[]; onDelete(session: SessionInfo): void }): ReactNode {
  return (
    <Scroller label="Sessions" className="card history">
      <table>
        <thead>
          <tr>
            <th>Session</th>
            <th>State</th>
            <th>Last active</th>
            <th className="number">Turns</th>
            <th className="number">Steps</th>
            <th className="number">Cost</th>
            <th>
              <span className="unseen">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {props.sessions.map((session) => {
            const { session_id: id, total_cost: cost } = session;
            const title = plainText(session.preview);
            return (
              <tr key={id}>
                <td>
                  <a href={sessionLink(id)}>{title}</a>
                </td>
                <td>
                  <Status of={session.state} />
                </td>
                <td className="muted">{formatTime(session.last_active_at * 1000)}</td>
                <td className="number">{formatCount(session.turn_count)}</td>
                <td className="number">{formatCount(session.total_steps)}</td>
                {/* The list does not say whether nothing was spent or the price is unknown. */}
                <td className="number">
                  {cost > 0 ? formatCost({ cost, modelCalls: 1, unpricedCalls: 0 }) : '–'}
                </td>
                <td className="number">
                  <a href={sessionLink(id, 'timeline')} aria-label={`Timeline of ${title}`}>
                    Timeline
                  </a>{' '}
                  <button
                    type="button"
                    aria-label={`Delete ${title}`}
                    onClick={() => props.onDelete(session)}
                  >
                    Delete
                  </button>
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </Scroller>
  );
}
