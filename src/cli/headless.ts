import { createInterface } from 'node:readline/promises';
import { chalkStderr as style } from 'chalk';
import type { Chart } from '../runtime/display.js';
import type { Answer, Approval } from '../runtime/events.js';
import { formatCost } from '../runtime/format.js';
import type { Session, TurnResult } from '../runtime/session.js';
import { isOneCall } from '../runtime/state.js';
import { counted, plainText, visibleText } from '../runtime/text.js';
import { describePreview } from './describe-preview.js';
import { EXIT, type ExitStatus } from './exit.js';
import type { CommonOptions } from './options.js';
import { Progress } from './progress.js';
import { jsonReporter, textReporter } from './reporter.js';
import { onStopSignal } from './stop-signal.js';

/** How long the exit waits, after the answer, for memories to be saved. */
const SETTLING_MS = 10_000;

/** Gives a session one command and sees the turn through, asking for approvals only if a person is there. */
export async function runHeadless(
  session: Session,
  options: CommonOptions,
  command: () => Promise<TurnResult>,
): Promise<ExitStatus> {
  const progress = new Progress();
  let direct = isOneCall(session.state.turn?.root.direct);
  const charts: Chart[] = [];
  session.subscribe((event) => {
    if (event.type === 'tool_finished' && event.display && !options.json) charts.push(event.display.chart);
    if (event.type === 'turn_started') direct = isOneCall(event.call);
  });
  session.subscribe(options.json ? jsonReporter : textReporter(progress, options.logLevel, () => direct));

  let cancelling: Promise<void> | undefined;
  const stopListening = onStopSignal(() => {
    cancelling ??= session.cancel();
  });
  const attended = process.stdin.isTTY && process.stderr.isTTY && !options.json;

  try {
    let result = await command();
    while (attended && !cancelling && result.status === 'waiting' && result.approvals[0]) {
      const [approval] = result.approvals;
      progress.print(describeRequest(approval));
      const answer = await ask(approval);
      if (!answer) break;
      result = await session.answer(approval.id, answer);
    }
    await cancelling;
    progress.stop();
    if (charts.length > 0) (await import('./charts.js')).printCharts(charts);
    if (!options.json) printResult(session, result, { ...options, requestsShown: attended });
    // With the turn over, Ctrl+C simply leaves.
    stopListening();
    await session.settle(SETTLING_MS);
    if (!options.json) printTotals(session, options);
    return cancelling ? EXIT.interrupted : exitStatusOf(result);
  } finally {
    progress.stop();
    stopListening();
  }
}

function exitStatusOf(result: TurnResult): ExitStatus {
  if (result.status === 'failed' && result.badInput) return EXIT.badInput;
  if (result.status === 'done' && result.incomplete) return EXIT.failed;
  return result.status === 'cancelled' ? EXIT.failed : EXIT[result.status];
}

/** A diff fills many screens, so it goes first, and what it does stays in sight of the question. */
function describeRequest({ agent, preview, repeat, reason }: Approval): string {
  const heading = style.bold(`${agent} asks: ${visibleText(preview.title)}`);
  const caution = repeat || preview.risk === 'destructive' ? style.red(`\nCareful: ${reason}.`) : '';
  const { summary, detail } = preview;
  const parts =
    detail?.kind === 'diff'
      ? [`${describePreview({ detail }, style)}\n`, heading, describePreview({ summary }, style)]
      : [heading, describePreview(preview, style)];
  return `\n${parts.filter(Boolean).join('\n')}${caution}\n`;
}

/** Nothing, if the person leaves with Ctrl+C or Ctrl+D: the request then stays stored. */
async function ask({ preview }: Approval): Promise<Answer | undefined> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const left = new Promise<undefined>((resolve) => lines.once('close', () => resolve(undefined)));
  const question = lines.question(`${visibleText(preview.title)}? [y/N] `).catch(() => undefined);
  const reply = await Promise.race([question, left]);
  lines.close();
  if (reply === undefined) return undefined;
  return { decision: /^y(es)?$/i.test(reply.trim()) ? 'allow' : 'reject' };
}

function printResult(
  session: Session,
  result: TurnResult,
  options: CommonOptions & { requestsShown: boolean },
): void {
  if (result.status === 'waiting') {
    for (const approval of result.approvals) {
      if (!options.requestsShown) console.error(describeRequest(approval));
      const config = options.config ? ` -c ${JSON.stringify(options.config)}` : '';
      const which = `${session.id} --request ${approval.id}${config}`;
      console.error(`\nWaiting for approval:\n  armature approve ${which}\n  armature reject ${which}`);
    }
  } else if (result.status === 'done') {
    console.log(plainText(result.text));
  } else {
    console.error(plainText(result.text));
  }
}

function printTotals(session: Session, options: CommonOptions): void {
  const { totals } = session.state;
  if (totals.modelCalls === 0 || options.logLevel === 'warning' || options.logLevel === 'error') return;
  const tokens = counted(totals.inputTokens + totals.outputTokens, 'token');
  console.error(
    style.dim(
      `${counted(totals.modelCalls, 'model call')} · ${tokens} · ${formatCost(totals)} · session ${session.id}`,
    ),
  );
}
