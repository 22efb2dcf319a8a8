import * as z from 'zod';
import { sessionDetailSchema, sessionSchema } from '../protocol.js';
import { contentOf } from '../sessions/notice.js';
import { route } from './route.js';

const size = z.coerce.number().int().min(1).max(1000).default(50);
const search = z.string().max(200).optional().describe('Part of the preview, in any case.');
const listing = { method: 'get', query: z.object({ limit: size, search }) } as const;

const messageSchema = z.object({
  id: z.string(),
  event_type: z.string(),
  event_data: z.looseObject({}),
  content: z.string(),
  tool_name: z.string().nullable(),
  turn_number: z.int(),
  timestamp: z.string(),
  role: z.enum(['user', 'assistant']),
});

export const sessionRoutes = [
  route(
    {
      ...listing,
      path: '/api/agent/sessions',
      summary: 'Your sessions, newest first',
      result: z.array(sessionSchema),
    },
    ({ caller, query }, { history }) => history.list(caller.owner, query),
  ),
  route(
    {
      ...listing,
      path: '/api/agent/sessions/history',
      summary: "Those that have a message, as solidx-agent's chat page lists them",
      result: z.array(sessionSchema.extend({ created_at: z.string() })),
    },
    async ({ caller, query }, { history }) =>
      (await history.list(caller.owner, query))
        .filter(({ turn_count }) => turn_count > 0)
        .map((info) => ({ ...info, created_at: isoTime(info.created_at) })),
  ),
  route(
    {
      method: 'get',
      path: '/api/agent/sessions/:session_id',
      summary: 'A session, with its numbered frames and its waiting requests',
      query: z.object({ after_seq: z.coerce.number().int().min(0).default(0) }),
      result: sessionDetailSchema,
    },
    async ({ caller, path: { session_id = '' }, query }, { sessions, history }) => {
      const { id } = await sessions.require(caller.owner, session_id);
      const events = (await history.frames(id, query.after_seq)).map(({ frame }) => frame);
      return { ...(await history.info(id)), approvals: (await history.narrator(id)).approvals, events };
    },
  ),
  route(
    {
      method: 'get',
      path: '/api/agent/sessions/:session_id/messages',
      summary: "The same frames in pages, the latest page first, as solidx-agent's chat page reads them",
      query: z.object({ page: z.coerce.number().int().min(1).default(1), page_size: size }),
      result: z.object({
        messages: z.array(messageSchema),
        total: z.int(),
        page: z.int(),
        page_size: z.int(),
        has_more: z.boolean(),
      }),
    },
    async ({ caller, path: { session_id = '' }, query: { page, page_size } }, { sessions, history }) => {
      const { id } = await sessions.require(caller.owner, session_id);
      const { lastFrame: total } = await history.narrator(id);
      const end = Math.max(0, total - (page - 1) * page_size);
      const start = Math.max(0, end - page_size);
      const messages = (await history.frames(id, start)).slice(0, end - start).map(({ frame, turn }) => ({
        id: String(frame.seq),
        event_type: frame.type,
        event_data: frame.data,
        content: contentOf(frame) ?? '',
        tool_name: 'tool_name' in frame.data ? frame.data.tool_name : null,
        turn_number: turn,
        timestamp: isoTime(frame.data.timestamp),
        role: frame.type === 'UserMessage' ? ('user' as const) : ('assistant' as const),
      }));
      return { messages, total, page, page_size, has_more: end > page_size };
    },
  ),
  route(
    {
      method: 'delete',
      path: '/api/agent/sessions/:session_id',
      summary: 'Stop a session, and erase it',
      result: z.object({ status: z.literal('ok'), session_id: z.string() }),
    },
    async ({ caller, path: { session_id = '' } }, { sessions, erase }) => {
      const session = await sessions.require(caller.owner, session_id);
      await sessions.stop(session);
      await erase(session_id);
      await sessions.end(session, 'deleted');
      return { status: 'ok' as const, session_id };
    },
  ),
];

function isoTime(seconds: number): string {
  return new Date(Math.round(seconds * 1000)).toISOString();
}
