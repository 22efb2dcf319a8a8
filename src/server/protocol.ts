// What the server and its clients say to each other. A browser imports its types.
import * as z from 'zod';

export { PROTOCOL, socketProtocols } from './subprotocols.js';

const text = z.string();
const int = z.int();
const number = z.number();
const id = text.max(100);

const previewSchema = z.object({
  title: text,
  risk: z.enum(['read', 'write', 'execute', 'external', 'destructive']),
  summary: z.array(text).optional(),
  detail: z.object({ kind: z.enum(['diff', 'command', 'code']), text }).optional(),
  paths: z.array(text).optional(),
});

const approvalSchema = z.object({
  approval_id: text,
  call_id: text,
  agent: text,
  tool_name: text,
  arguments: z.unknown(),
  preview: previewSchema,
  reason: text.describe('Why a person is asked.'),
  repeat: z.boolean().describe('The call started before, and may already have had its effect.'),
  timestamp: number,
});

export const answerSchema = z.object({
  decision: z.enum(['allow', 'reject', 'edit']),
  reason: text.max(10_000).optional().describe('With reject: what the model is told.'),
  arguments: z.record(text, z.unknown()).optional().describe('With edit: they are previewed, and ask again.'),
  remember: z
    .boolean()
    .optional()
    .describe('With allow: such calls run unasked for the rest of the session.'),
});

function action<const Name extends string, Shape extends z.ZodRawShape>(
  name: Name,
  shape: Shape,
): z.ZodObject<{ action: z.ZodLiteral<Name> } & Shape> {
  return z.object({ action: z.literal(name), ...shape });
}

export const actionSchema = z.discriminatedUnion('action', [
  action('start_session', {}),
  action('resume_session', {
    session_id: id,
    after_seq: int
      .min(0)
      .optional()
      .describe('Replays the frames after this one. Left out, none is replayed.'),
  }),
  action('message', { session_id: id, content: text }),
  action('answer', { session_id: id, approval_id: id, ...answerSchema.shape }),
  action('cancel', { session_id: id }),
  action('continue', { session_id: id }),
  action('end_session', { session_id: id }),
]);

type Framed<Type extends string, Data extends z.ZodRawShape> = {
  type: z.ZodLiteral<Type>;
  session_id: z.ZodString;
  data: z.ZodObject<Data & { timestamp: z.ZodNumber }>;
};

/** `timestamp` is in seconds since 1970. */
function live<const Type extends string, Data extends z.ZodRawShape>(
  type: Type,
  data: Data,
): z.ZodObject<Framed<Type, Data>> {
  return z.object({
    type: z.literal(type),
    session_id: text,
    data: z.object({ ...data, timestamp: number }),
  });
}

function numbered<const Type extends string, Data extends z.ZodRawShape>(
  type: Type,
  data: Data,
): z.ZodObject<Framed<Type, Data> & { seq: z.ZodInt }> {
  return z.object({ ...live(type, data).shape, seq: int });
}

/** A step here is one model call and the tool calls that it made. The steps of a plan are `PlanStep`s. */
const inStep = { step: int, run_id: text, agent: text };
const ofCall = { ...inStep, call_id: text, tool_name: text };
const ofPlanStep = { call_id: text, step_id: text };
const totals = { total_cost: number, total_steps: int };
const spend = { model: text, cost: number, priced: z.boolean(), input_tokens: int, output_tokens: int };
const endings = ['done', 'failed', 'limit', 'cancelled'] as const;
const turnStatus = z.enum([...endings, 'waiting']);

/** Derived from the journal, and so the same from any server at any time. `seq` counts from 1 without gaps. */
export const eventFrameSchema = z.discriminatedUnion('type', [
  numbered('UserMessage', { content: text, session_id: text, turn_number: int }),
  numbered('AgentStarted', { task: text }),
  numbered('StepStarted', { ...inStep, cost_so_far: number }),
  numbered('LlmComplete', {
    ...inStep,
    ...spend,
    content: text,
    tool_calls: z.array(z.object({ call_id: text, tool_name: text, arguments: text.describe('As JSON.') })),
  }),
  numbered('LlmInterrupted', { ...inStep, content: text }),
  numbered('LlmUsage', { ...spend, agent: text, reason: text.optional() }),
  numbered('ToolCalling', { ...ofCall, arguments: z.unknown(), preview: previewSchema.optional() }),
  numbered('ToolResult', {
    ...ofCall,
    output: text,
    returncode: int,
    status: z.enum(['ok', 'invalid', 'failed', 'rejected', 'cancelled']),
    duration_ms: number,
    display: z.unknown().optional(),
  }),
  numbered('StepComplete', inStep),
  numbered('ApprovalRequested', approvalSchema.shape),
  numbered('ApprovalAnswered', { approval_id: text, decision: answerSchema.shape.decision, by: text }),
  numbered('PlanStarted', {
    call_id: text,
    steps: z.array(z.object({ id: text, agent: text, task: text, needs: z.array(text) })),
    assumptions: z.array(text),
  }),
  numbered('PlanStepStarted', { ...ofPlanStep, run_id: text, agent: text }),
  numbered('PlanStepComplete', { ...ofPlanStep, status: z.enum([...endings, 'skipped']), content: text }),
  numbered('Warning', { message: text }),
  numbered('TurnCompleteEvent', { ...totals, content: text, turn_number: int }),
  numbered('AgentError', { error: text, step: int, exception_type: text }),
  numbered('AgentComplete', { ...totals, exit_status: text, submission: text }),
  numbered('turn_complete', { content: text, session_id: text, turn_count: int, status: turnStatus }),
  numbered('execution_cancelled', { message: text }),
]);

/** Sent while it happens, and never again. What it says is whole in a numbered frame later. */
export const liveFrameSchema = z.discriminatedUnion('type', [
  live('LlmStarted', { ...inStep, model: text }).describe("The run's earlier tokens are void."),
  live('LlmToken', { ...inStep, delta: text }),
  live('LlmStatus', { ...inStep, label: text }),
  live('LlmRetry', { ...inStep, reason: text, until: number }),
  live('ToolProgress', { ...ofCall, label: text, status: z.literal('running') }),
  live('ToolOutput', { ...ofCall, delta: text }),
  live('turn_paused', { approvals: z.array(approvalSchema) }),
]);

export const replyFrameSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('session_started'),
    session_id: text,
    history_session_id: text,
    resumed: z.boolean(),
  }),
  z.object({
    type: z.literal('session_ended'),
    session_id: text,
    reason: z.enum(['ended', 'idle', 'displaced', 'deleted']),
  }),
  z.object({
    type: z.literal('error'),
    session_id: text.optional(),
    data: z.object({ error: text, status: int.describe('What HTTP would answer.') }),
  }),
]);

export const sessionSchema = z.object({
  session_id: text,
  status: z.enum(['active', 'completed']).describe('Whether it is open on this server.'),
  state: z
    .enum([...turnStatus.options, 'new', 'running', 'unfinished'])
    .describe('Of its last turn. An unfinished one was cut short, and can be continued.'),
  preview: text,
  turn_count: int,
  ...totals,
  created_at: number,
  last_active_at: number,
});

export const sessionDetailSchema = sessionSchema.extend({
  approvals: z.array(approvalSchema),
  events: z.array(eventFrameSchema),
});

export const inboxEntrySchema = approvalSchema.extend({ session_id: text, session_preview: text });

export const runRequestSchema = z.object({
  task: text,
  session_id: id.optional().describe('Adds the turn to this session. Left out, a new one is made.'),
});

export const runResultSchema = z.object({
  session_id: text,
  result: text,
  status: turnStatus,
  ...totals,
  approvals: z.array(approvalSchema),
});

export const projectSchemaSchema = z.object({
  title: text,
  entities: z.array(
    z.object({
      name: text,
      attributes: z.array(
        z.object({
          name: text,
          type: text,
          relation: z.enum(['one', 'many']).optional(),
          required: z.boolean(),
          unique: z.boolean(),
        }),
      ),
    }),
  ),
  links: z.array(z.object({ from: text, field: text, to: text, kind: text, required: z.boolean() })),
  mermaid: text,
});

export type Action = z.infer<typeof actionSchema>;
export type WireAnswer = z.infer<typeof answerSchema>;
export type WireApproval = z.infer<typeof approvalSchema>;
export type EventFrame = z.infer<typeof eventFrameSchema>;
export type LiveFrame = z.infer<typeof liveFrameSchema>;
export type ReplyFrame = z.infer<typeof replyFrameSchema>;
export type Frame = EventFrame | LiveFrame | ReplyFrame;
export type FrameOf<Type extends Frame['type']> = Extract<Frame, { type: Type }>;
export type EndReason = FrameOf<'session_ended'>['reason'];
export type SessionInfo = z.infer<typeof sessionSchema>;
export type SessionDetail = z.infer<typeof sessionDetailSchema>;
export type InboxEntry = z.infer<typeof inboxEntrySchema>;
export type RunResult = z.infer<typeof runResultSchema>;
export type ProjectSchema = z.infer<typeof projectSchemaSchema>;
