import type { ContextCompacted } from './context/compaction.js';
import type { Display } from './display.js';
import type { AssistantMessage, Json, ToolCall, ToolSpec, Usage } from './model.js';
import type { Rule } from './policy.js';
import type { Preview } from './preview.js';

// A session is a conversation. A turn is one user message and all the work up to its answer.
// A run is one agent's part in a turn. A step is an entry of a plan, carried out by a run of its own.

/** Raise it, and migrate older journals as they are read, whenever a stored event changes shape. */
export const JOURNAL_VERSION = 1;

export interface Outcome {
  status: 'done' | 'failed' | 'limit' | 'cancelled';
  text: string;
  /** It failed because of what it was given. */
  badInput?: boolean;
  /** The planner answered, but a step of its last plan had failed. */
  incomplete?: boolean;
}

export type StepOutcome = Outcome | { status: 'skipped'; text: string };

export interface PlanStep {
  id: string;
  agent: string;
  task: string;
  needs: string[];
  /** The task in full, for a role of a workflow, whose `task` is only its name. */
  prompt?: string | undefined;
}

/** All that one visit to a node of a graph adds to the journal. */
export interface NodeResult {
  node: string;
  /** The keys of the state that it wrote. */
  update: Record<string, Json>;
  /** What its router chose. */
  next?: string[];
}

export interface Approval {
  id: string;
  callId: string;
  agent: string;
  tool: string;
  args: Json;
  preview: Preview;
  /** Why a person is asked. */
  reason: string;
  /** Whose process asked. */
  actor?: string | undefined;
  /** The call started before and left no result, so nothing but a person may let it run again. */
  repeat?: boolean;
}

export type Answer =
  /** `rules` hold for the rest of the session. `value` answers a call that asks a person something. */
  | { decision: 'allow'; rules?: Rule[]; value?: Json }
  | { decision: 'reject'; reason?: string }
  /** The call is previewed again with these arguments, and asks again. */
  | { decision: 'edit'; args: Json };

/** A rule's refusal of a call. `actor` is whose process applied the rule. */
export interface Refusal {
  reason: string;
  preview: Preview;
  actor?: string | undefined;
}

/** `invalid` is a failure caused by the arguments. */
export type CallStatus = 'ok' | 'invalid' | 'failed' | 'rejected' | 'cancelled';

/** A call that the user makes themselves, with no model. */
export interface DirectCall extends ToolCall {
  /** Making the call was consent enough: only a rule or a loss of data still asks. */
  consented: boolean;
  /** It comes from an MCP client, whose model has our tools but not our commands. */
  viaMcp?: boolean;
}

export interface Spend {
  model: string;
  usage: Usage;
  /** In US dollars; null when the price is unknown. */
  cost: number | null;
  /** The reply came from the response cache. */
  cached?: boolean | undefined;
}

export interface TurnOpening {
  agent: string;
  text: string;
  /** Where the user's own words end, if `text` goes on with something that they piped in. */
  ownLength?: number;
  context?: string;
  /** Recalled for this message, and read ahead of it by every agent of the turn. */
  memories?: string[];
  call?: DirectCall;
  /** Chosen by the sender, who can tell by it later that the message arrived. */
  key?: string;
}

/** What the journal keeps. Everything that Armature knows about a session is read from these. */
export type JournalEvent =
  /** A fork's first `forkedAfter` turns are those of its original. */
  | { type: 'session_started'; version: number; folder: string; owner?: string; forkedAfter?: number }
  | { type: 'folder_changed'; folder: string }
  | ({ type: 'turn_started'; runId: string } & TurnOpening)
  | { type: 'turn_finished'; outcome: Outcome }
  | ({ type: 'model_replied'; runId: string; agent: string; message: AssistantMessage } & Spend)
  /** Paid for but unusable, so it never joins the model's context. */
  | ({ type: 'reply_discarded'; runId: string; agent: string; reason: string } & Spend)
  /** What had streamed when the user interrupted: for the transcript only. */
  | { type: 'reply_interrupted'; runId: string; agent: string; text: string }
  | { type: 'approval_requested'; approval: Approval }
  /** With a `reason`, it is the policy that answered, having changed while the request waited. */
  | {
      type: 'approval_answered';
      approvalId: string;
      callId: string;
      answer: Answer;
      by: string;
      reason?: string;
      /** As on a turn. */
      key?: string;
    }
  | { type: 'rule_removed'; rule: Rule; by: string }
  | {
      type: 'tool_started';
      callId: string;
      tool: string;
      preview: Preview;
      allowedBy: string;
      actor?: string;
    }
  | {
      type: 'tool_finished';
      callId: string;
      tool: string;
      status: CallStatus;
      /** What the model reads, already cut to size. */
      text: string;
      display?: Display;
      /** Of the call and its whole result, to notice repetition. */
      digest?: string;
      /** Ends the run with this answer, with no further model call. */
      answer?: string;
      refusal?: Refusal;
    }
  | { type: 'plan_started'; callId: string; steps: PlanStep[]; assumptions: string[] }
  | {
      type: 'step_started';
      callId: string;
      stepId: string;
      runId: string;
      agent: string;
      input: string;
      /** Recalled for the step's task, besides the turn's. They are part of `input`. */
      memories?: string[];
      /** From the agent's toolbox. */
      tools?: ToolSpec[];
    }
  | { type: 'step_finished'; callId: string; stepId: string; outcome: StepOutcome }
  | { type: 'graph_started'; callId: string; nodes: string[]; input: Json }
  /** The run of an agent node, which has `input`, or of a node that is one `call`. */
  | { type: 'run_started'; node: string; runId: string; agent: string; input?: string; call?: DirectCall }
  | ({ type: 'node_finished' } & NodeResult)
  | { type: 'graph_finished'; outcome: Outcome }
  /** A call that is part of no run, such as the extractor's after an answer. */
  | ({ type: 'model_consulted'; agent: string; milliseconds?: number } & Spend)
  | ContextCompacted
  | { type: 'memories_saved'; saved: string[]; replaced: string[] }
  | { type: 'warning'; text: string };

/** Shown while it happens, and never stored. */
export type LiveEvent =
  /** One attempt begins: text streamed by an earlier attempt of this run is void. */
  | { type: 'model_started'; runId: string; agent: string; model: string; contextLength?: number | undefined }
  | { type: 'node_started'; node: string; visit: number }
  | { type: 'summary_started'; runId: string; agent: string }
  /** What a slow model is busy with, such as loading. It replaces the last. */
  | { type: 'model_status'; runId: string; text: string }
  | { type: 'text_delta'; runId: string; text: string }
  | { type: 'retry_scheduled'; runId: string; reason: string; until: number }
  /** `output` is a piece of a stream, to append; `status` replaces the last status. */
  | { type: 'tool_progress'; callId: string; kind: 'status' | 'output'; text: string }
  /** Nothing more can happen until someone answers. */
  | { type: 'turn_paused'; approvals: Approval[] };

/** `seq` counts from 1 without gaps; `at` is in milliseconds since 1970. */
export type StoredEvent = JournalEvent & { sessionId: string; seq: number; at: number };

export type SessionEvent = StoredEvent | (LiveEvent & { sessionId: string; at: number });
