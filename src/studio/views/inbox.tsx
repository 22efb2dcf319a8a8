import { type ReactNode, useState } from 'react';
import { plainText, visibleText } from '../../runtime/text.js';
import type { InboxEntry, WireAnswer } from '../../server/protocol.js';
import type { Api } from '../client/api.js';
import type { Resource } from '../client/hooks.js';
import { Socket } from '../client/socket.js';
import { Approval } from '../parts/approval.js';
import { Empty, Loaded, PageHeader, Scroller } from '../parts/basics.js';
import { sessionLink } from '../route.js';

interface InboxProps {
  api: Api;
  inbox: Resource<InboxEntry[]>;
  onAnswered(): void;
}

export function Inbox({ api, inbox, onAnswered }: InboxProps): ReactNode {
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
          <Loaded from={inbox}>
            {(entries) =>
              entries.length === 0 ? (
                <Empty title="Nothing is waiting">
                  Requests for approval from all your sessions appear here.
                </Empty>
              ) : (
                entries.map((entry, place) => (
                  <Approval
                    key={`${entry.session_id} ${entry.approval_id}`}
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
