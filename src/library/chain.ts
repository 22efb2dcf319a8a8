import { InputError } from '../runtime/errors.js';
import type { NodeContext } from '../runtime/graph/definition.js';
import { START } from '../runtime/graph/shape.js';
import { handover, joined, type StepResult } from '../runtime/handover.js';
import type { Agent } from './agent.js';
import { Graph } from './graph.js';
import { StateGraph } from './state-graph.js';

export type Link = Agent | ((text: string, context: NodeContext) => string | Promise<string>);

export interface ChainState {
  input: string;
  /** What each link gave, by its name. */
  results: Record<string, string>;
}

/**
 * Hands text from each link to the next; the links in a list run side by side.
 * An agent reads the input and the results just before it, and a function those results alone.
 */
export function chain(...stages: (Link | readonly Link[])[]): Graph<ChainState, string> {
  const graph = new StateGraph<ChainState, ChainState, string>({
    reducers: { results: (current, update) => ({ ...current, ...update }) },
  });
  const uses = new Map<string, number>();
  let last: string[] = [];
  for (const stage of stages) {
    const before = last;
    last = [stage].flat().map((link) => {
      const called = link.name || 'step';
      const use = (uses.get(called) ?? 0) + 1;
      uses.set(called, use);
      const name = use > 1 ? `${called} ${use}` : called;
      addLink(graph, name, link, before);
      return name;
    });
    if (last.length === 0)
      throw new InputError('A list in a chain is empty. Give it a link, or leave it out.');
    graph.addEdge(before.length > 0 ? before : START, last);
  }
  if (stages.length === 0) throw new InputError('A chain needs at least one link.');
  return new Graph({
    ...graph.compile().parts,
    firstState(input: string): ChainState {
      if (typeof input !== 'string' || input.trim() === '')
        throw new InputError('A chain needs some text as its input.');
      return { input, results: {} };
    },
    conclude: (state) => joined(resultsOf(state as unknown as ChainState, last)),
  });
}

function addLink(
  graph: StateGraph<ChainState, ChainState, string>,
  name: string,
  link: Link,
  before: string[],
): void {
  const update = (text: string): Partial<ChainState> => ({ results: { [name]: text } });
  if (typeof link !== 'function') {
    const prompt = (state: ChainState): string =>
      before.length > 0 ? handover(state.input, resultsOf(state, before)) : state.input;
    graph.addAgent(name, link, { prompt, update });
    return;
  }
  graph.addNode(name, async (state, context) => {
    const text = await link(before.length > 0 ? joined(resultsOf(state, before)) : state.input, context);
    if (typeof text !== 'string') throw new TypeError('A function in a chain must return a string.');
    return update(text);
  });
}

function resultsOf({ results }: ChainState, names: string[]): StepResult[] {
  return names.map((id) => ({ id, text: results[id] ?? '' }));
}
