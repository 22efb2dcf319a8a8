import { InputError } from '../../runtime/errors.js';
import type { Answer, Approval } from '../../runtime/events.js';
import type { Session } from '../../runtime/session.js';
import { EXIT, type ExitStatus } from '../exit.js';
import { runHeadless } from '../headless.js';
import { type CommonOptions, withApp } from '../options.js';

type AnswerOptions = CommonOptions & { request?: string; reason?: string };

export function approveCommand(id: string, options: AnswerOptions): Promise<ExitStatus> {
  return answerWith({ decision: 'allow' }, id, options);
}

export function rejectCommand(id: string, options: AnswerOptions): Promise<ExitStatus> {
  return answerWith({ decision: 'reject', reason: options.reason }, id, options);
}

function answerWith(answer: Answer, id: string, options: AnswerOptions): Promise<ExitStatus> {
  return withApp({ ...options, guided: true }, async (app) => {
    const session = await app.openSession(id);
    const approval = chosenRequest(session, options.request);
    const status = await runHeadless(session, options, () => session.answer(approval.id, answer));
    const stoppedAsAsked = answer.decision === 'reject' && session.state.lastOutcome?.status === 'cancelled';
    return status === EXIT.failed && stoppedAsAsked ? EXIT.done : status;
  });
}

export function resumeCommand(id: string, options: CommonOptions): Promise<ExitStatus> {
  return withApp({ ...options, guided: true }, async (app) => {
    const session = await app.openSession(id);
    if (!session.state.turn) {
      console.error(`That session's last request has ended. To go on: armature --resume ${session.id}`);
    }
    return runHeadless(session, options, () => session.resume());
  });
}

/** With none named, the one that has waited longest. */
function chosenRequest({ id, approvals }: Session, named: string | undefined): Approval {
  const approval = approvals.find((waiting) => waiting.id === (named ?? waiting.id));
  if (approval) return approval;
  if (approvals.length === 0) throw new InputError(`Session ${id} is not waiting for an approval.`);
  const waiting = approvals.map((request) => request.id).join(', ');
  throw new InputError(`Request ${named} is not waiting in session ${id}. These are: ${waiting}.`);
}
