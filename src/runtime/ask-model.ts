import { setTimeout as sleep } from 'node:timers/promises';
import { type Agent, toolSpecs } from './agent.js';
import { compact } from './context/compact.js';
import { requestTokens } from './context/meter.js';
import {
  ContextOverflowError,
  forgetRefusals,
  learnFromCount,
  learnFromRefusal,
  requestLimit,
} from './context/window.js';
import { generateDiscreetly } from './discreet.js';
import { type Model, ModelError, type ModelReply, type ModelRequest } from './model.js';
import { secretsOf } from './secrets.js';
import { openingTools } from './small.js';
import type { RunState } from './state.js';
import type { TurnContext } from './turn.js';

const MAX_ATTEMPTS = 5;
const MAX_UNUSABLE_REPLIES = 3;
const MAX_OVERFLOWS = 8;
const FIRST_BACKOFF_MS = 1000;
const LONGEST_WAIT_MS = 120_000;

/** Adds one usable reply to the run, or throws. */
export async function askModel(turn: TurnContext, run: RunState, agent: Agent): Promise<void> {
  const { runtime, journal, signal, budget } = turn;
  const model = await runtime.modelFor(agent.name);
  const request = {
    system: agent.system,
    tools: [...toolSpecs(agent), ...run.tools],
    messages: run.messages,
  };
  const runId = run.messages === journal.state.conversation ? undefined : run.id;
  const makeRoom = (): Promise<boolean> => {
    budget.check();
    return compact({ runtime, journal, signal, model, agent, request, runId });
  };
  const shown = (): ModelRequest => ({
    ...request,
    messages: agent.shown?.(run.messages, turn.state) ?? run.messages,
    ...(agent.callsFirst && run.messages.length === 1 && { mustCall: openingTools(request.tools) }),
  });
  if (requestTokens(shown()) > requestLimit(model, runtime.compactAt?.())) await makeRoom();

  let errors = 0;
  let overflows = 0;
  let unusable = 0;
  while (true) {
    let fault: Fault | undefined;
    try {
      fault = await budget.spend(() => attempt(turn, run, model, shown()));
    } catch (error) {
      if (error instanceof ContextOverflowError) {
        learnFromRefusal(model, requestTokens(shown()), error);
        if (++overflows <= MAX_OVERFLOWS && (await makeRoom())) continue;
        // The fault was in what cannot be taken out, and says nothing of the next request.
        forgetRefusals(model);
      }
      await waitToRetry(turn, run, error, ++errors);
      continue;
    }
    if (!fault) return;
    if (!fault.passing) throw new ModelError(`${model.id} ${fault.reason}. ${fault.remedy}`);
    if (++unusable === MAX_UNUSABLE_REPLIES) {
      throw new ModelError(`${model.id} ${fault.reason}, ${unusable} times in a row. ${fault.remedy}`);
    }
  }
}

async function attempt(
  turn: TurnContext,
  run: RunState,
  model: Model,
  request: ModelRequest,
): Promise<Fault | undefined> {
  const { journal, signal } = turn;
  const { id: runId, agent } = run;
  const warnings: string[] = [];
  let streamed = '';
  let reply: ModelReply;

  signal.throwIfAborted();
  journal.emit({ type: 'model_started', runId, agent, model: model.id, contextLength: model.contextLength });
  try {
    reply = await generateDiscreetly(model, secretsOf(turn), request, {
      signal,
      onWarning: (text) => warnings.push(text),
      onStatus: (text) => journal.emit({ type: 'model_status', runId, text }),
      onText(text) {
        streamed += text;
        journal.emit({ type: 'text_delta', runId, text });
      },
    });
  } catch (error) {
    if (signal.aborted && streamed)
      await journal.append({ type: 'reply_interrupted', runId, agent, text: streamed });
    throw error;
  }

  const { text, native, usage, cost, cached } = reply;
  if (!cached) learnFromCount(model, requestTokens(request), usage.input);
  const fault = faultOf(reply);
  if (!fault && reply.finish === 'length') warnings.push("The reply was cut off at the model's token limit.");
  const spend = { runId, agent, model: model.id, usage, cost, ...(cached && { cached }) };
  const calls = reply.calls.map((call, index) =>
    Object.assign({}, call, { id: `c${journal.state.counts.calls + index + 1}` }),
  );
  journal.appendSoon(
    fault
      ? { type: 'reply_discarded', ...spend, reason: fault.reason }
      : { type: 'model_replied', ...spend, message: { role: 'assistant', text, calls, native } },
    ...warnings.map((warning) => ({ type: 'warning' as const, text: warning })),
  );
  // A usable reply is stored with whatever it leads to: a call's start, a request, or the run's end.
  if (fault) await journal.flush();
  return fault;
}

interface Fault {
  reason: string;
  remedy: string;
  /** Asking again may well go better. */
  passing: boolean;
}

function faultOf({ finish, finishDetail, text, calls }: ModelReply): Fault | undefined {
  const detail = finishDetail ? ` (${finishDetail})` : '';
  const blank = text.trim() === '';
  const remedy = 'Reword the request, or choose another model.';
  if (finish === 'refused') return { reason: `refused to answer${detail}`, remedy, passing: false };
  if (finish === 'malformed') return { reason: `made a malformed tool call${detail}`, remedy, passing: true };
  if (finish === 'length' && (blank || calls.length > 0)) {
    const reason = `ran out of tokens before it finished${detail}`;
    return { reason, remedy: 'Ask for less at a time, or give the model a higher limit.', passing: false };
  }
  return blank && calls.length === 0
    ? { reason: `gave an empty reply${detail}`, remedy, passing: true }
    : undefined;
}

async function waitToRetry(turn: TurnContext, run: RunState, error: unknown, errors: number): Promise<void> {
  if (!(error instanceof ModelError) || !error.retryable || turn.signal.aborted) throw error;
  if (errors === MAX_ATTEMPTS)
    throw new ModelError(`${error.message} (Tried ${errors} times.)`, { cause: error });
  const delay = error.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** (errors - 1);
  if (delay > LONGEST_WAIT_MS) {
    const minutes = Math.ceil(delay / 60_000);
    throw new ModelError(`${error.message} (Try again in ${minutes} minutes.)`, { cause: error });
  }
  turn.journal.emit({
    type: 'retry_scheduled',
    runId: run.id,
    reason: error.message,
    until: Date.now() + delay,
  });
  await sleep(delay, undefined, { signal: turn.signal });
}
