import { type ReactNode, useCallback, useState } from 'react';
import { plainText, visibleText } from '../../runtime/text.js';
import type { InboxEntry, WireAnswer } from '../../server/protocol.js';
import type { Api } from '../client/api.js';
import { type Resource, useResource } from '../client/hooks.js';
import { Socket } from '../client/socket.js';
import { Approval } from '../parts/approval.js';
import { Empty, Loaded, PageHeader, Problem, Scroller } from '../parts/basics.js';
import { sessionLink } from '../route.js';

interface InboxProps {
  api: Api;
  /** Which requests wait. */
  brief: Resource<InboxEntry[]>;
  onAnswered(): void;
}

export function Inbox({ api, brief, onAnswered }: InboxProps): ReactNode {
  const waiting = brief.value?.map(keyOf).join();
  // biome-ignore lint/correctness/useExhaustiveDependencies: a diff can be megabytes, so it is fetched only when the requests change.
  const inbox = useResource(useCallback(() => api.inbox(), [api, waiting]));
  const [last, setLast] = useState<{ entry: InboxEntry; verb: string }>();
  const answer = async (entry: InboxEntry, given: WireAnswer): Promise<void> => {
    const socket = new Socket(api.secret);
    try {
      await socket.answer(entry.session_id, entry.approval_id, given);
      setLast({ entry, verb: given.decision === 'allow' ? 'Approved' : 'Rejected' });
    } finally {
      socket.close();
      onAnswered();
    }
  };
  return (
    <>
      <PageHeader title="Inbox" />
      <Scroller label="Requests" className="pane">
        <div className="column wide stack">
          <div role="status">
            {last && (
              <p className="notice info">
                {last.verb}: {visibleText(last.entry.preview.title)}
                <a href={sessionLink(last.entry.session_id)}>Follow the session</a>
              </p>
            )}
          </div>
          {!inbox.error && <Problem text={brief.error} retry={brief.reload} />}
          <Loaded from={inbox}>
            {(entries) =>
              entries.length === 0 ? (
                <Empty title="Nothing is waiting">
                  Requests for approval from all your sessions appear here.
                </Empty>
              ) : (
                entries.map((entry, place) => (
                  <Approval
                    key={keyOf(entry)}
                    approval={entry}
                    place={place}
                    origin={<a href={sessionLink(entry.session_id)}>{plainText(entry.session_preview)}</a>}
                    onAnswer={(given) => answer(entry, given)}
                  />
                ))
              )
            }
          </Loaded>
        </div>
      </Scroller>
    </>
  );
}

function keyOf({ session_id, approval_id, timestamp }: InboxEntry): string {
  return `${session_id} ${approval_id} ${timestamp}`;
}
