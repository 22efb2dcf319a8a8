import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../app/app.js';
import { InputError } from '../../runtime/errors.js';
import type { SessionEvent } from '../../runtime/events.js';
import type { Journal } from '../../runtime/journal.js';
import { INTERRUPTED } from '../../runtime/loop.js';
import { notWaiting, type Session, stillWorking, type TurnResult } from '../../runtime/session.js';
import { SessionBusyError, StoreError } from '../../runtime/store.js';
import { answerOf, SETTLING_MS } from '../sessions/local-runner.js';
import type { Board } from './board.js';
import { failureOf, type Job, type Order, type Reply } from './job.js';
import { Ledger } from './ledger.js';
import type { Project } from './project.js';

const FIRST_RETRY_MS = 10;
const LONGEST_RETRY_MS = 250;
/** A turn that is just ending, or a save of memories, holds a session for less than this. */
const BRIEF_CLAIM_MS = 1000;

export interface Site {
  app: App;
  board: Board;
  project: Project;
  onStored(sessionId: string): void;
}

/** The job was answered or withdrawn, or its session deleted. */
class Closed extends Error {}
/** The journal has moved on since the attempt was chosen. */
class Outdated extends Error {}

/**
 * One delivery of a job to this server. It may be the second, and the first may still be running elsewhere:
 * only the holder of the session's claim acts, and only on what the journal then says is left to do.
 */
export class Delivery {
  private readonly ledger: Ledger;
  private session: Session;
  /** Of its latest claim. */
  private epoch = 0;
  private mayClaim: (() => boolean) | undefined;
  private hasClaimed = false;
  /** A turn's end is told when the job is closed. */
  private unsent: SessionEvent[] = [];
  private isStopping = false;
  private isAbandoned = false;

  constructor(
    private readonly site: Site,
    private readonly job: Job,
    private readonly isRepeat: boolean,
  ) {
    this.ledger = new Ledger(job);
    this.session = this.newSession();
  }

  /** False if the job must go to another server. */
  async run(): Promise<boolean> {
    const startedAt = Date.now();
    for (let pause = FIRST_RETRY_MS; !this.isStopping; pause = Math.min(pause * 2, LONGEST_RETRY_MS)) {
      const reply = await this.attempt().then(
        (result) => ({ result }),
        (error) => this.replyTo(error, Date.now() - startedAt),
      );
      if (reply === 'closed' || (reply && (await this.close(reply)))) return true;
      if (this.hasClaimed) this.session = this.newSession();
      await sleep(pause);
    }
    return false;
  }

  /** Gives what follows an answer, such as saving memories, its time. */
  settle(milliseconds = SETTLING_MS): Promise<void> {
    return this.session.settle(milliseconds);
  }

  /** Takes an answer or a cancel from a job that found the session held. That job sees the result in the journal. */
  take(job: Job): void {
    const { session } = this;
    const { order } = job;
    if (job.session.id !== session.id || !this.hasClaimed || !session.isWorking) return;
    if (order.type === 'answer') {
      this.answer(job, order).catch(() => {});
    } else if (order.type === 'cancel' && order.turn === session.state.counts.turns) {
      session.cancel().catch(() => {});
    }
  }

  /** Lets go of the turn between two of its steps, where nothing has to be done again. */
  stopSoon(): void {
    this.isStopping = true;
  }

  stopNow(): void {
    this.isAbandoned = true;
    this.session.abandon();
  }

  private async answer(job: Job, order: Order & { type: 'answer' }): Promise<void> {
    const { session } = this;
    try {
      await session.answer(order.approvalId, answerOf(session, order), order.by, job.id);
    } catch (error) {
      // A faulty edit leaves no trace in the journal, and its sender should not wait for the turn to hear of it.
      const isWaiting = session.approvals.some(({ id }) => id === order.approvalId);
      if (!isWaiting || !(error instanceof InputError) || error instanceof SessionBusyError) return;
      await this.site.board.close(job, this.failure(error), { epoch: this.epoch, events: [] });
    }
  }

  private failure(error: unknown): Reply {
    const { app } = this.site;
    return failureOf(error, (text) => app.redact(text, app.folder));
  }

  private async attempt(): Promise<TurnResult> {
    const { session, ledger, job } = this;
    const { order } = job;
    await session.refresh();
    if (ledger.outcome) return ledger.outcome;
    const { isRecorded } = ledger;
    this.mayClaim = () => !ledger.outcome && ledger.isRecorded === isRecorded;
    if (isRecorded || order.type === 'continue') return session.resume();
    if (order.type === 'message') return session.send(order.content, '', job.id);
    if (order.type === 'cancel') {
      if (order.turn === session.state.counts.turns) await session.cancel();
      return ledger.outcome ?? INTERRUPTED;
    }
    if (!session.approvals.some(({ id }) => id === order.approvalId)) throw notWaiting(order.approvalId);
    return session.answer(order.approvalId, answerOf(session, order), order.by, job.id);
  }

  /** Nothing, if trying again may succeed. */
  private replyTo(error: unknown, elapsed: number): Reply | 'closed' | undefined {
    const { job, site } = this;
    if (error instanceof Closed) return 'closed';
    if (this.isAbandoned || error instanceof Outdated || error instanceof StoreError) return undefined;
    if (!(error instanceof SessionBusyError)) return this.failure(error);
    if (this.ledger.isRecorded) return undefined;
    if (job.order.type === 'answer' || job.order.type === 'cancel') site.board.tell('relay', '', job);
    const isRefused = job.order.type === 'message' && !this.isRepeat && elapsed > BRIEF_CLAIM_MS;
    return isRefused && this.session.state.turn ? this.failure(stillWorking()) : undefined;
  }

  private async close(reply: Reply): Promise<boolean> {
    const { job, ledger, epoch } = this;
    // A server that died may have stored the last event and told nobody.
    const events: SessionEvent[] = ledger.last ? [ledger.last] : [];
    if ('result' in reply && reply.result.status === 'waiting') {
      const { approvals } = reply.result;
      events.push({ type: 'turn_paused', approvals, sessionId: job.session.id, at: Date.now() });
    }
    this.unsent = [];
    this.site.onStored(job.session.id);
    while (!this.isAbandoned) {
      try {
        await this.site.board.close(job, reply, { epoch, events });
        return true;
      } catch {
        await sleep(LONGEST_RETRY_MS);
      }
    }
    return false;
  }

  private newSession(): Session {
    const { app } = this.site;
    this.hasClaimed = false;
    const session: Session = app.newSession((event, replayed) => this.hear(event, replayed), app.folder, {
      ...this.job.session,
      onClaim: (journal) => this.onClaim(session, journal),
    });
    return session;
  }

  private async onClaim(session: Session, journal: Journal): Promise<void> {
    const { board, project } = this.site;
    // A session is claimed once, so that a relayed command never starts work that no job stands for.
    if (session !== this.session || this.hasClaimed || !this.mayClaim?.()) throw new Outdated();
    this.hasClaimed = true;
    const [open, epoch] = await Promise.all([board.openJobs(journal.sessionId), board.nextEpoch()]);
    if (!open.includes(this.job.id)) throw new Closed();
    this.epoch = epoch;
    await project.adopt(journal);
  }

  private hear(event: SessionEvent, replayed = false): void {
    const { job, ledger, site } = this;
    const wasRecorded = ledger.isRecorded;
    if ('seq' in event) ledger.read(event);
    if (ledger.isRecorded !== wasRecorded) site.board.tell('server', job.from, { jobId: job.id });
    if (replayed || event.type === 'turn_paused' || (this.isAbandoned && !('seq' in event))) return;
    this.unsent.push(event);
    if (event.type === 'turn_finished') return;
    site.board.tell('session', event.sessionId, { epoch: this.epoch, events: this.unsent.splice(0) });
    if ('seq' in event) site.onStored(event.sessionId);
    if (this.isStopping && this.isBetweenSteps(event)) this.stopNow();
  }

  private isBetweenSteps(event: SessionEvent): boolean {
    const calls = [...(this.session.state.turn?.openCalls.values() ?? [])];
    const isDue =
      event.type === 'model_replied' ? event.message.calls.length > 0 : event.type === 'tool_finished';
    return isDue && !calls.some(({ effect, result }) => effect !== undefined && !result);
  }
}
