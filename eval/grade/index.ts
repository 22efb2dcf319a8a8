import type { Case, Evidence } from '../case.js';
import { collateralFaults } from './collateral.js';
import { findModels, modelFaults } from './models.js';

/** Why the case fails. It passes if there is nothing to say. */
export function grade(wanted: Case, evidence: Evidence): string[] {
  return [
    ...journalFaults(wanted, evidence),
    ...modelFaults(wanted, evidence, findModels(wanted, evidence)),
    ...(wanted.faults?.(evidence) ?? []),
    ...collateralFaults(wanted, evidence),
    ...evidence.after.findings
      .filter(({ severity }) => severity === 'error' || wanted.fixture === 'badlyMerged')
      .map(({ code, message }) => `check finds ${code}: ${message}`),
  ];
}

function* journalFaults({ agent, losesData }: Case, { events }: Evidence): Generator<string> {
  const started = events.filter((event) => event.type === 'step_started');
  const finished = events.flatMap((event) =>
    event.type === 'step_finished' && event.outcome.status === 'done'
      ? started.filter(({ callId, stepId }) => callId === event.callId && stepId === event.stepId)
      : [],
  );
  if (agent && !finished.some((step) => step.agent === agent)) {
    const asked = [...new Set(started.map((step) => step.agent))].join(', ');
    yield `${agent} finished no step. The work went to ${asked || 'no specialist'}.`;
  }
  for (const event of events) {
    if (event.type === 'turn_finished' && event.outcome.status !== 'done') {
      yield `The turn ended as ${event.outcome.status}: ${event.outcome.text}`;
    }
    if (event.type === 'tool_started' && event.preview.risk === 'destructive' && !losesData) {
      yield `"${event.preview.title}" would lose data.`;
    }
  }
}
