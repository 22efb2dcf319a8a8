import type { Context } from 'hono';
import * as z from 'zod';
import { notWaiting } from '../../runtime/session.js';
import { Refusal } from '../http/refusal.js';
import {
  answerSchema,
  type InboxEntry,
  inboxEntrySchema,
  type RunResult,
  runRequestSchema,
  runResultSchema,
} from '../protocol.js';
import type { Services } from '../services.js';
import type { Command, SessionRef } from '../sessions/runner.js';
import { route } from './route.js';

const TURN = {
  method: 'post',
  result: runResultSchema,
  statuses: { 202: 'The turn waits for approval.', 500: 'The turn failed.' },
} as const;

export const turnRoutes = [
  route(
    { ...TURN, path: '/api/agent/run', summary: 'Run a task until it ends or waits', body: runRequestSchema },
    async ({ c, caller: { owner }, body: { task, session_id } }, services) => {
      const { sessions } = services;
      const session = session_id ? await sessions.require(owner, session_id) : sessions.create(owner);
      return runTurn(c, services, session, { type: 'message', content: task });
    },
  ),
  route(
    {
      method: 'get',
      path: '/api/agent/approvals',
      summary: 'The requests that wait in all your sessions, oldest first',
      query: z.object({
        brief: z.stringbool().optional().describe('Leaves out all of a call but its title and risk.'),
      }),
      result: z.array(inboxEntrySchema),
    },
    async ({ caller, query }, { history }) => {
      const entries = await history.inbox(caller.owner);
      return query.brief ? entries.map(inBrief) : entries;
    },
  ),
  route(
    {
      ...TURN,
      path: '/api/agent/sessions/:session_id/approvals/:approval_id',
      summary: 'Answer a request, and run on until the turn ends or waits',
      body: answerSchema,
    },
    async ({ c, caller, path: { session_id = '', approval_id = '' }, body }, services) => {
      const session = await services.sessions.require(caller.owner, session_id);
      const { approvals } = await services.history.narrator(session_id);
      if (!approvals.some((waiting) => waiting.approval_id === approval_id)) {
        throw new Refusal(409, notWaiting(approval_id).message);
      }
      return runTurn(c, services, session, {
        type: 'answer',
        approvalId: approval_id,
        answer: body,
        by: caller.name,
      });
    },
  ),
  ...(
    [
      ['cancel', 'Stop the turn, and withdraw its requests'],
      ['continue', 'Carry on with a turn that a crash cut short'],
    ] as const
  ).map(([type, summary]) =>
    route(
      { ...TURN, path: `/api/agent/sessions/:session_id/${type}`, summary },
      async ({ c, caller, path: { session_id = '' } }, services) => {
        const session = await services.sessions.require(caller.owner, session_id);
        const { isInTurn } = await services.history.narrator(session_id);
        if (!isInTurn) throw new Refusal(409, `There is no turn to ${type}.`);
        return runTurn(c, services, session, { type });
      },
    ),
  ),
];

function inBrief({ preview: { title, risk }, ...entry }: InboxEntry): InboxEntry {
  return { ...entry, arguments: null, preview: { title, risk } };
}

async function runTurn(
  c: Context,
  services: Services,
  session: SessionRef,
  command: Command,
): Promise<RunResult> {
  const turn = await services.sessions.run(session, command);
  const { totals, approvals } = await services.history.narrator(session.id);
  if (turn.status === 'waiting') c.status(202);
  if (turn.status === 'failed') c.status(500);
  const waitingFor = approvals
    .map(({ approval_id, preview }) => `${approval_id}, ${preview.title}`)
    .join('; ');
  const remedy = `Answer with POST /api/agent/sessions/${session.id}/approvals/ID.`;
  return {
    session_id: session.id,
    result: turn.status === 'waiting' ? `Waiting for approval: ${waitingFor}. ${remedy}` : turn.text,
    status: turn.status,
    total_cost: totals.cost,
    total_steps: totals.steps,
    approvals,
  };
}
