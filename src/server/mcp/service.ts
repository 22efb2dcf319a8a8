import {
  type CallToolResult,
  type InputRequiredResult,
  ProtocolError,
  ResourceNotFoundError,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import manifest from '../../../package.json' with { type: 'json' };
import type { App } from '../../app/app.js';
import { InputError, messageOf } from '../../runtime/errors.js';
import { DEEPEST_JSON, valueNestsTooDeep } from '../../runtime/json-depth.js';
import { choices } from '../../solidx/faults.js';
import { projectAt } from '../../solidx/project.js';
import { askedIn, askPerson, decisionIn, describeWait, hasForms } from './approval.js';
import type { Caller } from './caller.js';
import { Calls, type Request, type Settled } from './calls.js';
import { SKILL_TOOL, STATUS_TOOL, toolList, viewNamed } from './catalog.js';
import {
  completions,
  INDEX,
  promptList,
  promptNamed,
  SKILL_TYPE,
  SKILL_URI,
  skillIndex,
  skillResources,
  skillsOf,
} from './skills.js';
import type { Args, Call } from './views.js';

/** Both are well inside the minute after which most clients give up. */
const STATUS_PATIENCE_MS = 25_000;
const HEARTBEAT_MS = 10_000;

const INSTRUCTIONS = `Builds apps on SolidX. Read the project with get_metadata, state a whole change as one blueprint for solid_apply, then start it with solid_up. Views, menus and code are generated for you. For layouts, access rules, lists of values and jobs, first read a blueprint-* skill with ${SKILL_TOOL}. Rename with renamedFrom, which keeps the data. A change that loses data waits for a person.`;

export function noProject(folder: string): string {
  return `There is no SolidX project in ${folder}. Set SOLIDX_PROJECT_ROOT, in the server's environment, to the folder that holds solid-api.`;
}

/** The SolidX tools, skills and prompts, for any transport and either generation of the protocol. */
export class McpService {
  private readonly calls: Calls;

  constructor(
    private readonly app: App,
    private readonly tell: (message: string) => void,
  ) {
    this.calls = new Calls(app);
  }

  /** One for each connection or request. `identify` throws to turn a caller away. */
  server(identify: (context: ServerContext) => Caller | Promise<Caller>): Server {
    const { folder } = this.app;
    const server = new Server(
      { name: 'armature', title: 'Armature for SolidX', version: manifest.version },
      {
        capabilities: { tools: {}, resources: {}, prompts: {}, completions: {} },
        instructions: INSTRUCTIONS,
      },
    );
    server.setRequestHandler('tools/list', () => ({ tools: toolList() }));
    server.setRequestHandler('tools/call', async ({ params }, context) => {
      try {
        return await reporting(await identify(context), context, (request) =>
          this.callTool(params.name, params.arguments ?? {}, request, context, hasForms(server, context)),
        );
      } catch (error) {
        if (error instanceof ProtocolError) throw error;
        return said(this.app.redact(messageOf(error), folder), true);
      }
    });
    server.setRequestHandler('resources/list', async (_, context) => ({
      resources: skillResources(await skillsOf(await identify(context), folder)),
    }));
    server.setRequestHandler('resources/templates/list', () => ({
      resourceTemplates: [{ name: 'skill', uriTemplate: `${SKILL_URI}{name}`, mimeType: SKILL_TYPE }],
    }));
    server.setRequestHandler('resources/read', async ({ params: { uri } }, context) => {
      const text = await reporting(await identify(context), context, (request) => this.read(uri, request));
      return { contents: [{ uri, mimeType: SKILL_TYPE, text }] };
    });
    server.setRequestHandler('prompts/list', () => ({ prompts: promptList() }));
    server.setRequestHandler('prompts/get', ({ params }) => promptNamed(params.name, params.arguments));
    server.setRequestHandler('completion/complete', async ({ params: { argument } }, context) => ({
      completion: { values: await completions(argument, await identify(context), folder) },
    }));
    return server;
  }

  close(): Promise<void> {
    return this.calls.close();
  }

  private async callTool(
    name: string,
    args: Args,
    request: Request,
    context: ServerContext,
    hasForms: boolean,
  ): Promise<CallToolResult | InputRequiredResult> {
    const { calls } = this;
    if (valueNestsTooDeep(args))
      throw new InputError(`The arguments nest more than ${DEEPEST_JSON} levels deep. Flatten them.`);
    if (name === STATUS_TOOL) {
      return resultOf(await calls.status(String(args.id ?? ''), request, STATUS_PATIENCE_MS));
    }
    const call = await this.callFor(name, args, request.caller);
    if (typeof call === 'string') return said(call, false);

    const mayAnswer = hasForms && request.caller.trusted;
    const asked = askedIn(context);
    const decision = mayAnswer ? decisionIn(context) : undefined;
    let settled: Settled;
    if (!asked) settled = await calls.run(call, request);
    else if (decision) settled = await calls.answer(asked, call, decision, request);
    else settled = await calls.status(asked.sessionId, request, 0);

    const { sessionId, result } = settled;
    const approval = result.status === 'waiting' ? result.approvals[0] : undefined;
    if (approval && mayAnswer && approval.id !== asked?.approvalId) return askPerson(sessionId, approval);
    if (approval) this.tell(`Waiting for approval: ${approval.preview.title}. armature approve ${sessionId}`);
    return resultOf(settled, call.note);
  }

  /** The list of skills needs no call. */
  private async callFor(name: string, args: Args, caller: Caller): Promise<Call | string> {
    const { folder } = this.app;
    if (name !== SKILL_TOOL) {
      const view = viewNamed(name);
      if (!projectAt(folder)) throw new InputError(noProject(folder));
      return view.toCall(args, folder);
    }
    const skills = await skillsOf(caller, folder);
    const wanted = String(args.concern || args.name || INDEX);
    if (wanted === INDEX) return skillIndex(skills);
    const names = skills.map((skill) => skill.name);
    if (names.includes(wanted)) return { name: 'load_skill', args: { name: wanted, file: args.file } };
    throw new InputError(`There is no skill "${wanted}". ${choices(wanted, names)}`);
  }

  private async read(uri: string, request: Request): Promise<string> {
    if (!uri.startsWith(SKILL_URI)) throw new ResourceNotFoundError(uri);
    const concern = uri.slice(SKILL_URI.length).replace(/%3A/i, ':');
    const call = await this.callFor(SKILL_TOOL, { concern }, request.caller).catch(() => {
      throw new ResourceNotFoundError(uri);
    });
    if (typeof call === 'string') return call;
    const settled = await this.calls.run(call, request);
    if (settled.result.status === 'done') return settled.result.text;
    throw new Error(textOf(settled));
  }
}

/** Runs `work` with a request that reports progress, if the client asked for it, and repeats it while all is quiet. */
async function reporting<T>(
  caller: Caller,
  { mcpReq }: ServerContext,
  work: (request: Request) => Promise<T>,
): Promise<T> {
  const progressToken = mcpReq._meta?.progressToken;
  let message = 'Working';
  const onStatus = (text = message): void => {
    message = text;
    if (progressToken === undefined) return;
    // It must only ever rise, also across the rounds of a call that asks a person, and no total is known.
    const params = { progressToken, progress: performance.now(), message };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
  const heartbeat = setInterval(onStatus, HEARTBEAT_MS);
  try {
    return await work({ caller, signal: mcpReq.signal, onStatus });
  } finally {
    clearInterval(heartbeat);
  }
}

function resultOf(settled: Settled, note?: string): CallToolResult {
  const isDone = settled.result.status === 'done';
  return said(isDone && note ? `${textOf(settled)}\n\n${note}` : textOf(settled), !isDone);
}

function textOf({ sessionId, result }: Settled): string {
  return result.status === 'waiting' ? describeWait(sessionId, result.approvals[0]) : result.text;
}

function said(text: string, isError: boolean): CallToolResult {
  return { content: [{ type: 'text', text }], isError };
}
