import * as z from 'zod';
import { type Agent, parametersOf } from './agent.js';
import { InputError } from './errors.js';
import type { PlanStep } from './events.js';
import { blockedByCycle } from './graph/engine.js';
import { runPlan } from './plan.js';
import type { TurnState } from './state.js';
import { counted } from './text.js';
import { defineTool, type Tool } from './tool.js';

export const MAX_STEPS = 30;

// Models number their steps as often as they name them.
const stepId = z.preprocess((id) => (typeof id === 'number' ? String(id) : id), z.string().min(1).max(64));

/** Only the user's own call may have it: a model cannot speak for the user, or hide a task behind another. */
const workflow = z.object({ request: z.string(), prompts: z.array(z.string()) });

export function planTool(specialists: readonly Agent[]): Tool {
  const step = z.object({
    id: stepId,
    agent: z.enum(specialists.map(({ name }) => name)),
    task: z.string().min(1).describe('What to do, complete in itself'),
    needs: z.array(stepId).optional().describe('Ids of the steps whose results it needs'),
  });
  const planned = z.object({
    steps: z.array(step).min(1).max(MAX_STEPS),
    assumptions: z.array(z.string()).optional().describe('What you assumed; the user sees these'),
  });
  return defineTool({
    name: 'plan',
    description: 'Run a plan. Steps that do not need each other run side by side.',
    schema: z.preprocess(
      pickAsPlan,
      planned.extend({ workflow: workflow.optional(), picked: z.boolean().optional() }),
    ),
    parameters: parametersOf(planned),
    resumable: true,
    lane: () => 'plan',
    prepare({ steps: given, assumptions = [], workflow, picked }, { turn, call }) {
      const { request, prompts } = (call.run.direct && workflow) || {};
      const steps = given.map(({ needs = [], ...rest }, index) => ({
        ...rest,
        needs,
        ...(picked && { task: turn.state.text }),
        ...(prompts && { prompt: prompts[index] }),
      }));
      const faults = call.started ? [] : [...shapeFaults(steps), ...repeatedFailures(steps, turn.state)];
      if (faults.length > 0) throw new InputError(`The plan was not run:\n- ${faults.join('\n- ')}`);
      const summary = steps.map(({ agent, task }) => `${agent}: ${task}`);
      const title = `Run a plan of ${counted(steps.length, 'step')}`;
      return { preview: { title, risk: 'read', summary }, data: { steps, assumptions, request, picked } };
    },
    execute: (plan, { turn, call }) => runPlan(turn, call, plan),
  });
}

/** A small model only names an agent, which gets the user's own words as its task. */
function pickAsPlan(args: unknown): unknown {
  const { agent, ...rest } = Object(args);
  const isPick = agent !== undefined && Object.keys(rest).length === 0;
  return isPick ? { steps: [{ id: '1', agent, task: 'As asked' }], picked: true } : args;
}

function shapeFaults(steps: PlanStep[]): string[] {
  const ids = steps.map(({ id }) => id);
  const faults = steps.flatMap(({ id, needs }, index) => [
    ...(ids.indexOf(id) < index ? [`The id "${id}" is used twice.`] : []),
    ...needs
      .filter((needed) => !ids.includes(needed))
      .map((needed) => `Step "${id}" needs "${needed}", which is not in this plan.`),
  ]);
  const blocked = blockedByCycle(steps);
  return blocked.length > 0 ? [...faults, `Steps ${blocked.join(', ')} wait on a cycle of needs.`] : faults;
}

function repeatedFailures(steps: PlanStep[], { plans }: TurnState): string[] {
  const route = ({ agent, task }: PlanStep): string =>
    `${agent} ${task
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, ' ')
      .trim()}`;
  const failed = new Set(
    [...plans.values()]
      .flat()
      .filter(({ outcome }) => outcome?.status === 'failed' || outcome?.status === 'limit')
      .map(route),
  );
  return steps
    .filter((step) => failed.has(route(step)))
    .map(
      ({ id, agent }) =>
        `Step "${id}" has already failed with ${agent}. Take another agent or approach, or tell the user why it cannot be done.`,
    );
}
