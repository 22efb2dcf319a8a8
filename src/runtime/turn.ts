import type { Agent } from './agent.js';
import type { Budget, Limits } from './budget.js';
import type { Journal, Listener } from './journal.js';
import type { LongTermMemory } from './memory.js';
import type { Model } from './model.js';
import type { Policy } from './policy.js';
import type { Secrets } from './secrets.js';
import type { TurnState } from './state.js';
import type { JournalStore } from './store.js';

/** All that a session needs from outside. It is read at each use, so a change of settings takes effect at once. */
export interface Runtime {
  store: JournalStore;
  /** The first gets every user message; plans delegate to the others. */
  agents(): Promise<readonly [Agent, ...Agent[]]>;
  modelFor(agent: string): Promise<Model>;
  /** The model as it serves work that is no agent's reply, such as a summary: behind a cache, for one. */
  auxiliary?(model: Model): Model;
  /** The size of request, in tokens, from which a history is compacted although the window has room. */
  compactAt?(): number | undefined;
  /** Makes a listener for each session that is created or opened, such as a tracer. */
  observe?(): Listener;
  memory?: LongTermMemory;
  policy(): Policy;
  limits(): Limits;
  /** Takes secrets out of text that is about to be stored, shown or sent to a model. */
  redact(text: string, folder: string): string;
  /** Does what `redact` does, and also keeps secrets out of streams and of what is stored to be run later. */
  secrets?(folder: string): Secrets;
  /** Who works through this process, for the audit trail: the user and the front end. */
  actor?: string;
}

/** Shared by every run of the turn that is being worked on. */
export interface TurnContext {
  runtime: Runtime;
  journal: Journal;
  state: TurnState;
  budget: Budget;
  signal: AbortSignal;
  /** Resolves when a person next answers a request. */
  nextAnswer(): Promise<void>;
  agent(name: string): Agent;
}
