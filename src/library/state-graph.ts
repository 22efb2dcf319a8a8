import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '../runtime/errors.js';
import type { Exits, GraphNode, NodeWork, RouterContext, Values } from '../runtime/graph/definition.js';
import { type Edge, type END, Shape, type START } from '../runtime/graph/shape.js';
import type { Agent } from './agent.js';
import { Graph, type GraphParts } from './graph.js';
import type {
  AgentNode,
  InputNode,
  NodeFunction,
  NodeOptions,
  Reducers,
  ToolNode,
  WorkerNode,
} from './nodes.js';
import { keySchemasOf, parsed, type Schema } from './schema.js';
import type { AnyTool, Tool } from './tool.js';

type OneOrMore<Item> = Item | readonly Item[];

export interface StateGraphOptions<State, Input> {
  /** Types the state, fills in its defaults, and checks the input, the updates and the end. */
  schema?: Schema<State, Input>;
  reducers?: Reducers<NoInfer<State>>;
}

/** Builds a graph of nodes over one state. Each `add…` teaches the compiler the node's name, so add nodes before edges. */
export class StateGraph<State extends object, Input = State, Name extends string = never> {
  private readonly nodes: GraphNode[] = [];
  private readonly edges: Edge[] = [];
  private readonly routers: [from: string, router: Exits['router']][] = [];
  private readonly agents = new Set<Agent>();
  private readonly tools = new Set<AnyTool>();
  private readonly questions = new Map<string, Schema<unknown, unknown> | undefined>();
  private readonly faults: string[] = [];

  constructor(private readonly options: StateGraphOptions<State, Input> = {}) {
    if ('~standard' in options)
      this.faults.push('The schema goes in the options: new StateGraph({ schema }).');
  }

  /** A function from the state to an update. A crash while it runs repeats it, so effects belong in a tool node. */
  addNode<Added extends string>(
    name: Added,
    run: NodeFunction<State>,
    options: NodeOptions = {},
  ): StateGraph<State, Input, Name | Added> {
    return this.add(name, options, { run: (state, context) => run(state as State, context) });
  }

  /** An agent that works on a task, with its tools, until it answers. */
  addAgent<Added extends string>(
    name: Added,
    agent: Agent,
    node: AgentNode<State>,
  ): StateGraph<State, Input, Name | Added> {
    this.agents.add(agent);
    return this.add(name, node, {
      open: (state) => ({ agent: agent.name, input: node.prompt(state as State) }),
      update: (answer, state) => node.update(answer, state as State),
    });
  }

  /** One call of a tool, with no model. The policy judges it as it does any call. */
  addTool<Added extends string, Args, Result, Given>(
    name: Added,
    tool: Tool<Args, Result, Given>,
    node: ToolNode<State, NoInfer<Given>, NoInfer<Result>>,
  ): StateGraph<State, Input, Name | Added> {
    this.tools.add(tool);
    return this.add(name, node, {
      open: (state) => ({ tool: tool.name, args: node.args(state as State) }),
      update: (answer, state) => node.update?.(JSON.parse(answer).result, state as State),
      otherwise: node.otherwise && ((setback, state) => node.otherwise?.(setback, state as State)),
    });
  }

  /** Waits until a person replies, through `runner.reply`. */
  addInput<Added extends string, Reply = string>(
    name: Added,
    node: InputNode<State, Reply>,
  ): StateGraph<State, Input, Name | Added> {
    const tool = `ask:${name}`;
    this.questions.set(tool, node.schema);
    return this.add(name, node, {
      open: (state) => ({ tool, args: { question: node.question(state as State) } }),
      update(answer, state) {
        const { result } = JSON.parse(answer);
        return node.update(node.schema ? parsed(node.schema, result, 'The reply') : result, state as State);
      },
    });
  }

  /** A function of another module, run on a worker thread. */
  addWorker<Added extends string>(name: Added, node: WorkerNode): StateGraph<State, Input, Name | Added> {
    const given = String(node.module);
    const module = isAbsolute(given) ? pathToFileURL(given).href : given;
    if (!URL.canParse(module))
      this.faults.push(
        `The module of "${name}" needs its whole address: new URL('${given}', import.meta.url).`,
      );
    return this.add(name, node, {
      async run(state, { signal }) {
        const { onThread } = await import('./threads.js');
        return onThread({ module, name: node.export ?? 'default', state }, signal);
      },
    });
  }

  /** Several targets run side by side. A node that several edges lead to waits for all that can still arrive. */
  addEdge(from: OneOrMore<Name | typeof START>, to: OneOrMore<Name | typeof END>): this {
    for (const source of listOf(from))
      for (const target of listOf(to)) this.edges.push({ from: source, to: target });
    return this;
  }

  /** After `from`, goes on to those of `targets` that `choose` names. It reads the state with the update of `from`. */
  addRouter<const Target extends Name | typeof END>(
    from: Name | typeof START,
    targets: readonly Target[],
    choose: (state: Readonly<State>, context: RouterContext<Name>) => OneOrMore<NoInfer<Target>>,
  ): this {
    if (!Array.isArray(targets as unknown))
      throw new InputError(
        `The router of "${from}" needs its targets first: addRouter(from, targets, choose).`,
      );
    if (this.routers.some(([known]) => known === from))
      this.faults.push(`"${from}" has two routers. Make them one.`);
    this.routers.push([from, { targets, choose: (state, context) => choose(state as State, context) }]);
    for (const to of targets) this.edges.push({ from, to, chosen: true });
    return this;
  }

  /** Throws InputError, naming every fault of shape. */
  compile(): Graph<State, Input> {
    const { schema, reducers = {} } = this.options;
    const faults = [...this.faults, ...namesakes(this.agents, 'agents'), ...namesakes(this.tools, 'tools')];
    const keys = schema && keySchemasOf(schema);
    return new Graph({
      shape: new Shape([...this.nodes], [...this.edges], faults),
      nodes: new Map(this.nodes.map((node, place) => [node.name, { ...node, place }])),
      exits: this.exits(),
      reducers: new Map(Object.entries(reducers)) as GraphParts<Input>['reducers'],
      agents: [...this.agents],
      tools: [...this.tools],
      questions: new Map(this.questions),
      firstState: (input) => (schema ? parsed(schema, input, 'The input') : input),
      checkUpdate: (update) => keys && checkKeys(update, keys, reducers),
      conclude(state) {
        if (schema) parsed(schema, state, 'The final state');
        return '';
      },
    });
  }

  private add<Next>(name: string, { maxVisits }: NodeOptions, work: NodeWork): Next {
    this.nodes.push({ name, maxVisits, work });
    return this as unknown as Next;
  }

  private exits(): Map<string, Exits> {
    const exits = new Map<string, Exits>(
      this.routers.map(([from, router]) => [from, { always: [], router }]),
    );
    for (const { from, to } of this.edges.filter(({ chosen }) => !chosen)) {
      const known = exits.get(from) ?? { always: [] };
      known.always.push(to);
      exits.set(from, known);
    }
    return exits;
  }
}

function listOf<Item extends string>(items: OneOrMore<Item>): readonly Item[] {
  return typeof items === 'string' ? [items] : items;
}

function namesakes(all: ReadonlySet<{ name: string }>, kind: string): string[] {
  const names = [...all].map(({ name }) => name);
  const repeated = new Set(names.filter((name, index) => names.indexOf(name) < index));
  return [...repeated].map((name) => `Two different ${kind} are named ${name}. Rename one.`);
}

/** What goes to a reducer is only a part of a value, so it is checked with the whole, at the end. */
function checkKeys(update: Values, keys: Map<string, Schema>, reducers: object): void {
  for (const [key, value] of Object.entries(update)) {
    const schema = keys.get(key);
    if (!schema)
      throw new Error(`The state has no key "${key}". Its keys are: ${[...keys.keys()].join(', ')}.`);
    if (!Object.hasOwn(reducers, key)) parsed(schema, value, `Its value for "${key}"`);
  }
}
