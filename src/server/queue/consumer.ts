import { setTimeout as sleep } from 'node:timers/promises';
import { type Job as QueuedJob, WaitingError, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { Delivery, type Site } from './delivery.js';
import type { Job } from './job.js';

/** A turn that has taken this many servers down with it is left for a person to continue. */
const MOST_TAKEOVERS = 5;
const CHECKS_PER_LEASE = 10;
/** For handing jobs back, which cannot end while Redis is down. */
const LEAVING_MS = 2000;

export interface QueuePlace {
  name: string;
  prefix: string;
  redis: Redis;
  /** In milliseconds. */
  lease: number;
}

/** Takes the project's jobs. BullMQ shares them out, and gives those of a dead server to a live one. */
export class Consumer {
  private readonly deliveries = new Set<Delivery>();
  private readonly redis: Redis;
  private readonly worker: Worker<Job>;
  private isStopping = false;

  constructor(
    private readonly site: Site,
    { name, prefix, redis, lease }: QueuePlace,
  ) {
    // A worker's commands wait out an outage, and one of them blocks until there is a job.
    const patient = { maxRetriesPerRequest: null, commandTimeout: undefined, socketTimeout: undefined };
    this.redis = redis.duplicate(patient);
    this.worker = new Worker<Job>(name, (queued, token) => this.process(queued, token), {
      connection: this.redis,
      prefix,
      // Each running turn may have an answer and a cancel on their way to it.
      concurrency: site.app.settings.server.max_sessions * 3,
      lockDuration: lease,
      lockRenewTime: lease / 2,
      stalledInterval: Math.ceil(lease / CHECKS_PER_LEASE),
      maxStalledCount: MOST_TAKEOVERS,
      autorun: false,
      drainDelay: 1,
      runRetryDelay: 500,
    });
    this.worker.on('error', (error) => site.app.log.debug('The queue failed.', { error }));
  }

  async ready(): Promise<void> {
    await this.site.board.listen('relay', '', (job) => {
      for (const delivery of this.deliveries) delivery.take(job);
    });
    await this.worker.waitUntilReady();
  }

  start(): void {
    this.worker.run().catch((error) => this.worker.emit('error', error));
  }

  /** Turns that have not ended or reached a break after `graceMs` are handed over as they are. */
  async close(graceMs: number): Promise<void> {
    this.isStopping = true;
    const closed = this.worker.close();
    for (const delivery of this.deliveries) delivery.stopSoon();
    const late = setTimeout(() => {
      for (const delivery of this.deliveries) delivery.stopNow();
    }, graceMs);
    await Promise.race([closed, sleep(graceMs + LEAVING_MS, undefined, { ref: false })]);
    clearTimeout(late);
    await Promise.all([...this.deliveries].map((delivery) => delivery.settle(graceMs)));
    this.redis.disconnect();
  }

  private async process(queued: QueuedJob<Job>, token: string | undefined): Promise<void> {
    const delivery = new Delivery(this.site, queued.data, queued.attemptsStarted > 1);
    if (this.isStopping) delivery.stopSoon();
    this.deliveries.add(delivery);
    const isDone = await delivery.run();
    void delivery.settle().then(() => this.deliveries.delete(delivery));
    if (isDone) return;
    await queued.moveToWait(token);
    throw new WaitingError();
  }
}
