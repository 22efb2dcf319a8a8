import { InputError, messageOf } from './errors.js';
import { decide, type Verdict } from './policy.js';
import type { Preview } from './preview.js';
import { finishCall } from './results.js';
import { getSealed, mapText, putSealed, secretsOf } from './secrets.js';
import type { CallState } from './state.js';
import type { Consent, Prepared, Tool, ToolContext } from './tool.js';
import type { TurnContext } from './turn.js';

const UNKNOWN_OUTCOME = 'it was started before and left no result, so it may already have had its effect';

type Cleared = Prepared<unknown> & { allowedBy: string; approvedBy?: string | undefined };

/** What to execute, or nothing when the call was refused or now waits for a person. */
export async function clear(
  turn: TurnContext,
  open: CallState,
  tool: Tool,
  args: unknown,
  context: ToolContext,
): Promise<Cleared | undefined> {
  const { approval, answer } = open;
  if (answer?.decision === 'reject') return followRejection(turn, open, answer.reason);
  const edited = answer?.decision === 'edit';
  if (approval && !approval.preview.preliminary && !edited) return followAnswer(turn, open);
  const consent = tool.consent?.(args, context);
  if (consent && !(await hasConsent(turn, open, consent))) return undefined;

  const prepared = await (open.started ? prepareAgain(tool, args, context) : tool.prepare(args, context));
  const { mask } = secretsOf(turn);
  const preview = mapText(prepared.preview, mask);
  if (tool.resumable && open.started) return { preview, data: prepared.data, allowedBy: 'its earlier start' };
  // A project's own files may hold its secrets. A process, a server or another agent may not be handed one.
  if (!open.run.direct && !preview.paths && mapText(args, mask) !== args) {
    throw new InputError(
      'Not run: the arguments hold a secret. Have the program read it from its file or variable instead.',
    );
  }

  const verdict = judge(turn, open, preview);
  if (verdict.decision === 'reject') return refuse(turn, open, verdict, preview);
  const repeat = open.started && preview.risk !== 'read';
  if (verdict.decision === 'allow' && !repeat && !edited) {
    return { preview, data: prepared.data, allowedBy: verdict.reason };
  }

  // Stored, so that what runs after a restart is exactly what was previewed.
  await putSealed(turn, preparedKey(open), { data: prepared.data });
  return ask(turn, open, preview, repeat ? { reason: UNKNOWN_OUTCOME, repeat } : { reason: verdict.reason });
}

async function hasConsent(turn: TurnContext, open: CallState, consent: Consent): Promise<boolean> {
  const preview = { ...consent.preview, preliminary: true };
  const verdict = judge(turn, open, preview);
  if (verdict.decision === 'reject') {
    await refuse(turn, open, verdict, preview);
    return false;
  }
  if (open.answer?.decision === 'allow') {
    consent.grant();
    return true;
  }
  if (verdict.decision === 'allow') return true;
  const isWaiting = open.approval && !open.answer;
  if (!isWaiting) await ask(turn, open, preview, { reason: verdict.reason });
  return false;
}

async function ask(
  { journal, runtime }: TurnContext,
  open: CallState,
  preview: Preview,
  why: { reason: string; repeat?: boolean },
): Promise<undefined> {
  const approval = {
    id: `a${journal.state.counts.approvals + 1}`,
    callId: open.call.id,
    agent: open.run.agent,
    tool: open.call.name,
    args: open.editedArgs ?? open.call.args,
    preview,
    actor: runtime.actor,
    ...why,
  };
  await journal.append({ type: 'approval_requested', approval });
}

/** A call that was cut short may fail now just because it had its effect then. */
async function prepareAgain(tool: Tool, args: unknown, context: ToolContext): Promise<Prepared<unknown>> {
  try {
    return await tool.prepare(args, context);
  } catch (error) {
    throw new Error(`Not run again: ${UNKNOWN_OUTCOME}. ${messageOf(error)}`);
  }
}

async function followRejection(
  turn: TurnContext,
  open: CallState,
  reason: string | undefined,
): Promise<undefined> {
  const effect = open.approval?.repeat
    ? 'It had started before, and its outcome is unknown.'
    : 'Nothing was done.';
  const advice = reason ? `Their reason: ${reason}` : 'Do not try it again another way.';
  const text = open.run.direct ? `Rejected. ${effect}` : `The user rejected this call. ${effect} ${advice}`;
  await finishCall(turn, open, 'rejected', { text });
}

async function followAnswer(turn: TurnContext, open: CallState): Promise<Cleared | undefined> {
  const { approval, answer } = open;
  if (!approval) return undefined;

  // The rules or the mode may have changed while the request waited.
  const verdict = judge(turn, open, approval.preview);
  if (verdict.decision === 'reject') return refuse(turn, open, verdict, approval.preview);
  const needsPerson = verdict.decision === 'interrupt' || approval.repeat || open.editedArgs !== undefined;
  if (!answer && needsPerson) return undefined;
  const by = answer?.by ?? verdict.reason;
  if (!answer) {
    const ids = { approvalId: approval.id, callId: approval.callId };
    await turn.journal.append({
      type: 'approval_answered',
      ...ids,
      answer: { decision: 'allow' },
      by: turn.runtime.actor ?? by,
      reason: by,
    });
  }

  const stored = await getSealed<{ data: unknown }>(turn, preparedKey(open));
  if (!stored) throw new Error('The approved preview is missing from the store. Make the call again.');
  return { preview: approval.preview, data: stored.data, allowedBy: by, approvedBy: answer?.by };
}

export function judge({ runtime, journal }: TurnContext, open: CallState, preview: Preview): Verdict {
  const { mode, rules } = runtime.policy();
  // Whoever made the call agreed to the call, and may not know what else its preview runs.
  const consented = open.run.direct?.consented && !preview.preliminary;
  const verdict = decide(
    { mode: consented ? 'yolo' : mode, rules: [...rules, ...journal.state.rules] },
    { agent: open.run.agent, tool: open.call.name, preview },
  );
  return consented && verdict.decision === 'allow'
    ? { ...verdict, reason: "the user's own command" }
    : verdict;
}

async function refuse(
  turn: TurnContext,
  open: CallState,
  { reason }: Verdict,
  preview: Preview,
): Promise<undefined> {
  const refusal = { reason, preview, actor: turn.runtime.actor };
  await finishCall(turn, open, 'rejected', { text: `Not run: refused by ${reason}.` }, refusal);
}

function preparedKey({ call }: CallState): string {
  return `${call.id}/prepared`;
}
