import { visibleText } from '../../runtime/text.js';
import type { EventFrame, WireApproval } from '../protocol.js';

const ANSWER = /^(?:(approve|yes)|reject|no)(?:\s+(a\d+))?[.!]?$/i;

/** A request as Markdown, for a client that can show nothing but messages. */
export function noticeOf({ approval_id, agent, preview, reason, repeat }: WireApproval): string {
  const { title, summary = [], detail, risk } = preview;
  return [
    `**${agent} asks for approval.**`,
    fenced([title, ...summary].join('\n'), 'text'),
    detail && fenced(detail.text, detail.kind === 'diff' ? 'diff' : 'text'),
    (repeat || risk === 'destructive') && `**Careful: ${reason}.**`,
    `Reply \`approve ${approval_id}\` or \`reject ${approval_id}\`. Any other message drops the request.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The words that a frame adds to a chat's transcript. */
export function contentOf({ type, data }: EventFrame): string | undefined {
  switch (type) {
    case 'UserMessage':
    case 'LlmComplete':
    case 'TurnCompleteEvent':
      return data.content;
    case 'AgentError':
      return data.error;
    case 'ApprovalRequested':
      return noticeOf(data);
    default:
      return undefined;
  }
}

/** Reads a reply to a notice. Without a request's id, it means the one that was shown last. */
export function answerIn(message: string): { decision: 'allow' | 'reject'; approvalId?: string } | undefined {
  const [matched, allows, id] = ANSWER.exec(message.trim()) ?? [];
  if (!matched) return undefined;
  return { decision: allows ? 'allow' : 'reject', ...(id && { approvalId: id.toLowerCase() }) };
}

/** The fence is longer than any in the text, so nothing in a preview is read as Markdown. */
function fenced(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${visibleText(text.replaceAll('\r\n', '\n').trimEnd())}\n${fence}`;
}
