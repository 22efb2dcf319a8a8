export { cachedModel, type ResponseCache } from '../runtime/context/cached-model.js';
export { ContextOverflowError } from '../runtime/context/window.js';
export { InputError } from '../runtime/errors.js';
export type { SessionEvent, StoredEvent } from '../runtime/events.js';
export type { NodeContext, RouterContext, Setback } from '../runtime/graph/definition.js';
export { END, START } from '../runtime/graph/shape.js';
export { append } from '../runtime/graph/values.js';
export type { GenerateOptions, Json, Message, Model, ModelReply, ModelRequest } from '../runtime/model.js';
export { ModelError } from '../runtime/model.js';
export type { Mode, Rule } from '../runtime/policy.js';
export type { Risk } from '../runtime/preview.js';
export type { JournalStore, SessionSummary } from '../runtime/store.js';
export { DamagedSessionError, SessionBusyError } from '../runtime/store.js';
export type { DynamoOptions, RedisOptions } from '../stores/index.js';
export { dynamoStore, jsonStore, redisStore, sqliteStore } from '../stores/index.js';
export { openResponseCache, type ResponseCacheFile } from '../stores/response-cache.js';
export { type Destination, startTracing, type Tracing, type TracingOptions } from '../telemetry/tracing.js';
export { type Agent, agent, type ModelSettings } from './agent.js';
export { type ChainState, chain, type Link } from './chain.js';
export type { Graph } from './graph.js';
export type {
  AgentNode,
  InputNode,
  NodeFunction,
  NodeOptions,
  Reducers,
  ToolNode,
  Update,
  WorkerNode,
} from './nodes.js';
export type { AnswerOptions, CommandOptions, RunnerOptions, RunOptions } from './options.js';
export type { Request, RunResult } from './result.js';
export type { Run } from './run.js';
export { Runner } from './runner.js';
export type { Schema } from './schema.js';
export { StateGraph, type StateGraphOptions } from './state-graph.js';
export { type Tool, type ToolContext, tool } from './tool.js';
