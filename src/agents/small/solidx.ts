import * as z from 'zod';
import { parametersOf, type SmallForm } from '../../runtime/agent.js';
import { messageOf } from '../../runtime/errors.js';
import type { Message } from '../../runtime/model.js';
import { type Tool, WAITING } from '../../runtime/tool.js';
import { loadCatalog } from '../../solidx/metadata/catalog.js';
import { mostFields } from '../../solidx/sketch/asked.js';
import { outlineFor, withoutOutline } from '../../solidx/sketch/outline.js';
import { sketchSchema } from '../../solidx/sketch/schema.js';
import { checkTool } from '../../tools/solidx/check.js';
import { metadataTool } from '../../tools/solidx/metadata.js';
import { newProjectTool } from '../../tools/solidx/new.js';
import { findProjectFor } from '../../tools/solidx/project.js';
import { sketchTool } from '../../tools/solidx/sketch.js';
import { undoTool } from '../../tools/solidx/undo.js';
import { downTool, upTool } from '../../tools/solidx/up.js';
import { lesson } from './lesson.js';

const OTHER_TOOLS = [
  final(metadataTool, 'Describe a model, or the whole app.', z.object({ model: z.string().optional() })),
  final(checkTool, 'Find and fix faults.', z.object({ fix: z.boolean() })),
  final(undoTool, 'Undo the last change.'),
  final(upTool, 'Start the app.'),
  final(downTool, 'Stop the app.'),
];

/** With no project, making one is all that it is offered. It then starts on the request afresh. */
export function smallSolidx(folder: string, told = ''): SmallForm {
  const project = findProjectFor(folder);
  const { system, examples } = lesson(project ? 'solidx_agent' : 'new_project');
  const sketch = final(
    sketchTool,
    'Create or change models and fields.',
    sketchSchema(mostFields(withoutOutline(told))),
  );
  return {
    system,
    tools: project ? [sketch, ...OTHER_TOOLS] : [newProjectTool],
    context: (_, task = '') => `Modules: ${(project && outlineFor(task, loadCatalog(project))) || 'none'}`,
    shown: (messages) => [...examples, ...(project ? sinceMade(messages) : messages).map(withAdvice)],
  };
}

/** The tool's own report is the answer: a small model would be slow to retell it, and get it wrong. */
function final(tool: Tool, description: string, offered?: z.ZodType): Tool {
  return {
    ...tool,
    description,
    ...(offered && { parameters: parametersOf(offered) }),
    async execute(data, context): ReturnType<Tool['execute']> {
      const output = await tool.execute(data, context).catch((error) => {
        context.signal.throwIfAborted();
        return { text: messageOf(error), failed: true };
      });
      if (output === WAITING) return output;
      const result = typeof output === 'string' ? { text: output } : output;
      return { ...result, answer: result.text };
    },
  };
}

function sinceMade(messages: readonly Message[]): Message[] {
  const made = messages.findLastIndex(
    (message) => message.role === 'assistant' && message.calls[0]?.name === newProjectTool.name,
  );
  return messages.filter((_, index) => made < 0 || index === 0 || index > made + 1);
}

/** Left to itself, it answers a fault with some other tool. */
function withAdvice(message: Message): Message {
  if (message.role !== 'results') return message;
  const advice = 'Send the whole call again, with that put right.';
  const results = message.results.map((each) =>
    each.isError ? { ...each, text: `${each.text}\n${advice}` } : each,
  );
  return { ...message, results };
}
