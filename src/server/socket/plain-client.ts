import type { EventFrame, LiveFrame } from '../protocol.js';
import type { Narrator } from '../sessions/narrator.js';
import { noticeOf } from '../sessions/notice.js';

/**
 * Fits one session's frames to a client written for solidx-agent, which knows one agent, and turns that only end.
 * The frames that this adds have no `seq`.
 */
export class PlainClient {
  /** The request that the user was last shown. */
  shownApproval: string | undefined;
  private streamingRun: string | undefined;
  private lastReply = '';

  fit(frame: EventFrame | LiveFrame, { totals }: Narrator): object[] {
    const {
      session_id,
      data: { timestamp },
    } = frame;
    // Once tokens have streamed, such a client shows text only from replies.
    const reply = (content: string): object => ({
      type: 'LlmComplete',
      session_id,
      data: { content, tool_calls: [], cost: 0, step: totals.steps, timestamp },
    });
    switch (frame.type) {
      case 'LlmStarted':
        this.streamingRun ??= frame.data.run_id;
        return [];
      case 'LlmToken':
        return frame.data.run_id === this.streamingRun ? [frame] : [];
      case 'LlmComplete':
        if (frame.data.run_id === this.streamingRun) this.streamingRun = undefined;
        this.lastReply = frame.data.content;
        return [frame];
      case 'UserMessage':
        this.streamingRun = undefined;
        return [frame];
      case 'TurnCompleteEvent':
        return frame.data.content === this.lastReply ? [frame] : [reply(frame.data.content), frame];
      case 'turn_paused': {
        const { approvals } = frame.data;
        if (!approvals[0]) return [];
        this.shownApproval = approvals[0].approval_id;
        const content = noticeOf(approvals[0]);
        const data = {
          content,
          session_id,
          turn_count: totals.turns,
          status: 'waiting',
          approvals,
          timestamp,
        };
        return [reply(content), { type: 'turn_complete', session_id, data }];
      }
      default:
        return [frame];
    }
  }
}
