import type { Agent } from './agent.js';
import type { Outcome } from './events.js';
import { readOutputTool } from './long-output.js';
import type { Message, ToolSpec } from './model.js';
import type { RunState } from './state.js';
import type { TurnContext } from './turn.js';

const MOST_TRIES = 3;
const LONGEST_EARLIER = 300;
/** The context and the memories, which stand ahead of the user's words. */
const LEADING_BLOCKS = /^(?:<(project|limited|memories)\b.*?<\/\1>\s*)+/s;

/** The agent as a small model plays it, if its model is one. */
export async function smallForm(
  { runtime, journal }: TurnContext,
  agent: Agent,
  run?: RunState,
): Promise<Agent | undefined> {
  // A model that cannot be had is reported when it is asked. An approved call needs none.
  const model = agent.small && (await runtime.modelFor(agent.name).catch(() => undefined));
  if (!model?.small) return undefined;
  const [brief] = run?.messages ?? [];
  const told = run && brief?.role === 'user' ? [brief.text, ...run.objections].join('\n') : undefined;
  return { ...agent, ...(await agent.small?.(journal.state.folder, told)) };
}

/** At the start of a run there is no output to read. */
export function openingTools(tools: readonly ToolSpec[]): string[] {
  return tools.map(({ name }) => name).filter((name) => name !== readOutputTool.name);
}

/** A small model that has not mended a call in two more tries never does, and it would repeat a rejected one. */
export function endOfTries({ messages, objections }: RunState): Outcome | undefined {
  const results = messages
    .slice(messages.findLastIndex(({ role }) => role === 'user'))
    .flatMap((message) => (message.role === 'results' ? message.results : []));
  const last = results.at(-1);
  if (!last?.isError) return undefined;
  if (last.text.startsWith('The user rejected') && !objections.some((reason) => last.text.endsWith(reason)))
    return { status: 'done', text: 'You rejected that, so it was not done.' };
  if (results.filter(({ isError }) => isError).length < MOST_TRIES) return undefined;
  const advice = 'Ask for less at a time, or choose a larger model.';
  return {
    status: 'failed',
    text: `The model did not get it right in ${MOST_TRIES} tries. ${advice}\n\n${last.text}`,
  };
}

/** The user's message before the latest, for a request such as "the same for leads". */
export function earlierRequest(conversation: readonly Message[]): string | undefined {
  const message = conversation.filter((each) => each.role === 'user').at(-2);
  return message?.text.replace(LEADING_BLOCKS, '').slice(0, LONGEST_EARLIER);
}
