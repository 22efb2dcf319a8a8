import type { SessionEvent } from '../../runtime/events.js';
import type { Connection } from '../../stores/redis.js';
import type { Job, Reply } from './job.js';

/** A reply is also stored, for a server that missed its broadcast. */
const REPLY_SECONDS = 60;

/** Each claim on a session has a higher `epoch` than the last, so a server that lost it can be ignored. */
export type SessionNews = { epoch: number; events: SessionEvent[] } | { erased: true };
/** With no reply, the job's command is in the journal, and the turn goes on. */
type JobNews = { jobId: string; reply?: Reply };

interface Channels {
  session: SessionNews;
  server: JobNews;
  /** An answer or a cancel, for whichever server holds its session. */
  relay: Job;
  /** The id of a deleted session, for every server. */
  erased: string;
  /** Which key a server seals secrets with. Those with another key answer one that `isNew`. */
  seal: { host: string; fingerprint: string; isNew: boolean };
}

/** What the servers of one project tell each other through Redis, besides the jobs themselves. */
export class Board {
  private readonly subscriber;
  private readonly listeners = new Map<string, (news: never) => void>();
  private readonly outbox: string[][] = [];

  constructor(
    private readonly connection: Connection,
    private readonly prefix: string,
  ) {
    this.subscriber = connection.redis.duplicate();
    // The commands on the main connection report an outage.
    this.subscriber.on('error', () => {});
    this.subscriber.on('message', (channel, text) =>
      this.listeners.get(channel)?.(JSON.parse(text) as never),
    );
  }

  /** Broadcasts are lost while the connection is down. */
  onReconnect(listener: () => void): void {
    this.subscriber.on('ready', listener);
  }

  /** A channel has one listener, the latest. */
  async listen<Kind extends keyof Channels>(
    kind: Kind,
    id: string,
    listener: (news: Channels[Kind]) => void,
  ): Promise<() => void> {
    const channel = this.key(kind, id);
    const stop = (): void => {
      if (this.listeners.get(channel) !== listener) return;
      this.listeners.delete(channel);
      this.subscriber.unsubscribe(channel).catch(() => {});
    };
    this.listeners.set(channel, listener);
    await this.connection
      .explained(() => this.subscriber.subscribe(channel))
      .catch((error) => {
        stop();
        throw error;
      });
    return stop;
  }

  /** Nothing waits for it: whoever misses a broadcast finds what matters in the store. */
  tell<Kind extends keyof Channels>(kind: Kind, id: string, news: Channels[Kind]): void {
    // The tokens of all sessions that arrive together leave in one write.
    if (this.outbox.push(['publish', this.key(kind, id), JSON.stringify(news)]) > 1) return;
    setImmediate(() => this.flush());
  }

  /** A job may act only from now until it is closed, however often it is delivered. */
  async open({ id, session }: Job): Promise<void> {
    await this.ask((redis) => redis.sadd(this.key('open', session.id), id));
  }

  openJobs(sessionId: string): Promise<string[]> {
    return this.ask((redis) => redis.smembers(this.key('open', sessionId)));
  }

  async withdraw({ id, session }: Job): Promise<void> {
    await this.ask((redis) => redis.srem(this.key('open', session.id), id));
  }

  /** In one step, so that a client who hears that the turn is over finds the session free. */
  async close({ id, session, from }: Job, reply: Reply, last: SessionNews): Promise<void> {
    this.flush();
    await this.ask((redis) =>
      redis
        .multi()
        .srem(this.key('open', session.id), id)
        .set(this.key('reply', id), JSON.stringify(reply), 'EX', REPLY_SECONDS, 'NX')
        .publish(this.key('session', session.id), JSON.stringify(last))
        .publish(this.key('server', from), JSON.stringify({ jobId: id, reply } satisfies JobNews))
        .exec(),
    );
  }

  async replyTo(jobId: string): Promise<Reply | undefined> {
    const text = await this.ask((redis) => redis.get(this.key('reply', jobId)));
    return text === null ? undefined : JSON.parse(text);
  }

  nextEpoch(): Promise<number> {
    return this.ask((redis) => redis.incr(this.key('epoch')));
  }

  async addRoot(folder: string): Promise<void> {
    await this.ask((redis) => redis.sadd(this.key('roots'), folder));
  }

  /** Where the project is, on each host that has served it. */
  roots(): Promise<string[]> {
    return this.ask((redis) => redis.smembers(this.key('roots')));
  }

  async erase(sessionId: string): Promise<void> {
    await this.ask((redis) => redis.del(this.key('open', sessionId)));
    this.tell('session', sessionId, { erased: true });
    this.tell('erased', '', sessionId);
  }

  disconnect(): void {
    this.subscriber.disconnect();
  }

  private flush(): void {
    const { redis } = this.connection;
    const commands = this.outbox.splice(0);
    if (commands.length === 0 || redis.status !== 'ready') return;
    redis
      .pipeline(commands)
      .exec()
      .catch(() => {});
  }

  private key(...parts: string[]): string {
    return [this.prefix, ...parts].join(':');
  }

  private ask<T>(action: (redis: Connection['redis']) => Promise<T>): Promise<T> {
    return this.connection.explained(() => action(this.connection.redis));
  }
}
