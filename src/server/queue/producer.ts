import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue } from 'bullmq';
import { StoreError } from '../../runtime/store.js';
import type { Connection } from '../../stores/redis.js';
import { Refusal } from '../http/refusal.js';
import type { SessionRef } from '../sessions/runner.js';
import type { Board } from './board.js';
import type { QueuePlace } from './consumer.js';
import type { Job, Order, Reply } from './job.js';

/** How often a job with no reply is looked up. */
const CHECK_MS = 2000;
/** Nothing reads BullMQ's stream of events. */
const KEPT_EVENTS = 100;

interface Waiter {
  job: Job;
  onRecorded(): void;
  onReply(reply: Reply): void;
  onFailure(error: unknown): void;
  replied: Promise<Reply>;
}

/** Puts commands on the queue, and waits for their replies. */
export class Producer {
  private readonly id = randomUUID();
  private readonly queue: Queue<Job>;
  private readonly waiters = new Map<string, Waiter>();

  constructor(
    private readonly connection: Connection,
    private readonly board: Board,
    private readonly place: QueuePlace,
  ) {
    this.queue = new Queue<Job>(place.name, {
      connection: place.redis,
      prefix: place.prefix,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: KEPT_EVENTS } },
    });
    // Each command reports its own failure.
    this.queue.on('error', () => {});
  }

  async ready(): Promise<void> {
    await this.board.listen('server', this.id, ({ jobId, reply }) => {
      const waiter = this.waiters.get(jobId);
      if (reply) waiter?.onReply(reply);
      else waiter?.onRecorded();
    });
    await this.queue.waitUntilReady();
  }

  async submit(session: SessionRef, order: Order, onRecorded: () => void): Promise<Reply> {
    const job: Job = { id: randomUUID(), session, order, from: this.id };
    const waiter = { job, onRecorded } as Waiter;
    waiter.replied = new Promise((onReply, onFailure) => Object.assign(waiter, { onReply, onFailure }));
    this.waiters.set(job.id, waiter);
    this.enqueue(job)
      .then(() => this.watch(waiter))
      .catch(waiter.onFailure);
    return waiter.replied.finally(() => this.waiters.delete(job.id));
  }

  async hasJobs(sessionId: string): Promise<boolean> {
    const open = await this.board.openJobs(sessionId);
    // A job stays open if its server died before queueing it, or if BullMQ gave it up.
    return (await Promise.all(open.map((id) => this.stateOf(id)))).some((state) => state !== 'unknown');
  }

  /** Callers whose turns have not ended by `deadline` are told where to look. */
  async close(deadline: Promise<unknown>): Promise<void> {
    await Promise.race([
      deadline,
      Promise.allSettled([...this.waiters.values()].map(({ replied }) => replied)),
    ]);
    for (const { job, onFailure } of this.waiters.values()) {
      const text = `The server is stopping. Session ${job.session.id} goes on with the next server that has the project.`;
      onFailure(new Refusal(503, text));
    }
  }

  private async enqueue(job: Job): Promise<void> {
    try {
      await Promise.all([
        this.board.open(job),
        this.connection.explained(() => this.queue.add(job.order.type, job, { jobId: job.id })),
      ]);
    } catch (error) {
      // The caller hears that it failed, so it must not run if it arrives after all.
      this.board.withdraw(job).catch(() => {});
      throw error;
    }
  }

  /** For a reply whose broadcast was lost, and a job that will get none. */
  private async watch({ job, onReply }: Waiter): Promise<void> {
    const { id, session } = job;
    const takenBy = Date.now() + this.place.lease;
    try {
      while (true) {
        await sleep(CHECK_MS, undefined, { ref: false });
        if (!this.waiters.has(id)) return;
        const queued = await this.connection.explained(() => this.queue.getJob(id));
        const reply = await this.board.replyTo(id);
        if (reply) return onReply(reply);
        if (!queued) throw new Refusal(503, `The work on session ${session.id} was cut short. Continue it.`);
        if (queued.attemptsStarted === 0 && Date.now() > takenBy && (await this.queue.remove(id))) {
          await this.board.withdraw(job);
          throw new Refusal(
            503,
            'No server that has the project took the work, so nothing was done. Try again.',
          );
        }
      }
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
      throw new Refusal(503, `${error.message} Session ${session.id} goes on when it is back.`);
    }
  }

  private stateOf(jobId: string): Promise<string> {
    return this.connection.explained(() => this.queue.getJobState(jobId));
  }
}
