import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Approval } from '../../runtime/events.js';
import { visibleText } from '../../runtime/text.js';
import type { Asked } from './calls.js';
import { STATUS_TOOL } from './catalog.js';

const WAITING_NOTICE = "Nothing was done yet: this call waits for a person's approval.";

const FORM = 'approval';

/** True if the client can put a form before its user, in either generation of the protocol. */
export function hasForms(server: Server, { mcpReq }: ServerContext): boolean {
  const declared = (mcpReq.envelope as Record<string, ClientCapabilities> | undefined)?.[
    CLIENT_CAPABILITIES_META_KEY
  ];
  const { elicitation } = declared ?? server.getClientCapabilities() ?? {};
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

/** The answer comes back beside the call's arguments, where the calling model cannot write. */
export function askPerson(sessionId: string, approval: Approval): InputRequiredResult {
  const form = inputRequired.elicit({
    message: describe(approval),
    requestedSchema: {
      type: 'object',
      properties: { approve: { type: 'boolean', title: 'Go ahead', default: false } },
      required: ['approve'],
    },
  });
  return inputRequired({ inputRequests: { [FORM]: form }, requestState: `${sessionId} ${approval.id}` });
}

export function askedIn({ mcpReq }: ServerContext): Asked | undefined {
  const state = mcpReq.requestState();
  const [sessionId, approvalId] = typeof state === 'string' ? state.split(' ') : [];
  return sessionId ? { sessionId, approvalId } : undefined;
}

/** Only a ticked box allows, since a client with nobody at it may accept every form. A closed form decides nothing. */
export function decisionIn({ mcpReq }: ServerContext): 'allow' | 'reject' | undefined {
  const response = inputResponse(mcpReq.inputResponses, FORM);
  if (response.kind !== 'elicit' || response.action === 'cancel') return undefined;
  return response.action === 'accept' && response.content?.approve === true ? 'allow' : 'reject';
}

export function describeWait(sessionId: string, approval: Approval | undefined): string {
  const later = `${STATUS_TOOL} with id "${sessionId}" gives the result.`;
  if (!approval) return `It was approved, and has not ended yet. ${later}`;
  return [
    WAITING_NOTICE,
    describe(approval),
    `Show this to your user. It is for a person to answer, never for you: on the server's machine with "armature approve ${sessionId}" or "armature reject ${sessionId}", or in the inbox of "armature serve". Then ${later}`,
  ].join('\n\n');
}

/** The call's id, if `describeWait` wrote this of a request. */
export function waitingCallIn(text: string | undefined): string | undefined {
  return text?.startsWith(WAITING_NOTICE) ? /"([\w-]+)" gives the result\.$/.exec(text)?.[1] : undefined;
}

function describe({ preview, reason }: Approval): string {
  const lines = [preview.title, ...(preview.summary ?? []).map((line) => `- ${line}`)];
  return visibleText([...lines, `Why it asks: ${reason}.`].join('\n'));
}
