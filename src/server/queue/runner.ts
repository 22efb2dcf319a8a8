import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../app/app.js';
import type { Listener } from '../../runtime/journal.js';
import { mapText } from '../../runtime/secrets.js';
import type { TurnResult } from '../../runtime/session.js';
import { signalOnce } from '../../runtime/signal.js';
import { redisUrlOf } from '../../stores/index.js';
import { millisecondsOf } from '../../stores/leases.js';
import { type Connection, connect, DEFAULT_PREFIX } from '../../stores/redis.js';
import { projectNameOf } from '../sessions/project-mark.js';
import type { Command, Runner, SessionRef } from '../sessions/runner.js';
import { Board } from './board.js';
import { Consumer } from './consumer.js';
import { Followers } from './followers.js';
import { type Order, QUEUE_VERSION, resultOf } from './job.js';
import { Producer } from './producer.js';
import { Project } from './project.js';
import { compareSealKeys } from './seal-check.js';

/** The longest that a command waits for the one before it to reach the journal. */
const ORDERING_MS = 5000;
const RELEASE_POLL_MS = 50;

/** Runs turns on whichever server of the project takes them from a queue in Redis. */
export class QueueRunner implements Runner {
  readonly project: Project;
  private readonly board: Board;
  private readonly producer: Producer;
  private readonly consumer: Consumer;
  private readonly followers: Followers;
  private readonly lease: number;
  /** For each session, settles when its latest command from this server is in the journal. */
  private readonly unrecorded = new Map<string, Promise<unknown>>();

  private constructor(
    private readonly app: App,
    private readonly connection: Connection,
    onStored: (sessionId: string) => void,
  ) {
    const { store } = app.settings;
    this.lease = millisecondsOf(store).lease;
    const name = projectNameOf(app);
    const prefix = `${store.prefix ?? DEFAULT_PREFIX}:queue:${QUEUE_VERSION}`;
    const place = { name, prefix: `${prefix}:jobs`, redis: connection.redis, lease: this.lease };
    // Unlike keys, channels are shared by all of a Redis's databases.
    this.board = new Board(connection, `${prefix}:db${connection.redis.options.db}:${name}`);
    this.project = new Project(app, this.board);
    this.producer = new Producer(connection, this.board, place);
    this.consumer = new Consumer({ app, board: this.board, project: this.project, onStored }, place);
    this.followers = new Followers(this.board, app.store, (id) => this.isRunning(id));
  }

  /** `onStored` hears of what the turns on this server add to their journals. */
  static async open(
    app: App,
    onStored: (sessionId: string) => void,
    tell: (message: string) => void,
  ): Promise<QueueRunner> {
    const { store } = app.settings;
    const runner = new QueueRunner(app, await connect(redisUrlOf(store), store), onStored);
    await Promise.all([
      runner.board.addRoot(app.folder),
      // Deleting it again empties this host's response cache, which may quote it.
      runner.board.listen('erased', '', (id) => app.store.delete(id).catch(() => {})),
      compareSealKeys(runner.board, app.loaded.env, tell),
      runner.producer.ready(),
      runner.consumer.ready(),
    ]).catch(async (error) => {
      await runner.close(0);
      throw error;
    });
    return runner;
  }

  start(): void {
    this.consumer.start();
  }

  async run(session: SessionRef, command: Command): Promise<TurnResult> {
    // Jobs go to different servers, where a cancel could overtake the message that it is for.
    const earlier = this.unrecorded.get(session.id);
    const recorded = signalOnce();
    const onRecorded = (): void => {
      clearTimeout(late);
      if (this.unrecorded.get(session.id) === recorded.promise) this.unrecorded.delete(session.id);
      recorded.resolve();
    };
    const late = setTimeout(onRecorded, ORDERING_MS).unref();
    if (command.type !== 'continue') this.unrecorded.set(session.id, recorded.promise);
    try {
      await earlier;
      const order = await this.orderOf(session.id, command);
      const result = resultOf(await this.producer.submit(session, order, onRecorded));
      if (command.type === 'cancel') await this.released(session.id);
      return result;
    } finally {
      onRecorded();
    }
  }

  follow({ id }: SessionRef, listener: Listener, onErased: () => void): Promise<() => void> {
    return this.followers.follow(id, listener, onErased);
  }

  async isRunning(sessionId: string): Promise<boolean> {
    return this.unrecorded.has(sessionId) || this.producer.hasJobs(sessionId);
  }

  forget(sessionId: string): Promise<void> {
    return this.board.erase(sessionId);
  }

  async close(graceMs: number): Promise<void> {
    const deadline = sleep(graceMs, undefined, { ref: false });
    await this.consumer.close(graceMs);
    await this.producer.close(deadline);
    this.followers.close();
    this.board.disconnect();
    this.connection.redis.disconnect();
  }

  /** Secrets are taken out here, as they would be on the way into the journal. */
  private async orderOf(sessionId: string, command: Command): Promise<Order> {
    const { app } = this;
    if (command.type === 'continue') return command;
    if (command.type === 'cancel') {
      const events = await app.store.read(sessionId, 0);
      return { ...command, turn: events.filter(({ type }) => type === 'turn_started').length };
    }
    const { folder = app.folder } = (await app.store.summary(sessionId)) ?? {};
    const { mask, seal, unseal } = app.secrets(await this.project.here(folder));
    if (command.type === 'message') return { ...command, content: mask(command.content) };
    const { arguments: args, reason } = command.answer;
    const hidden = { reason: mapText(reason, mask), arguments: mapText(args, (text) => seal(unseal(text))) };
    return { ...command, answer: { ...command.answer, ...hidden } };
  }

  /** The journal shows a turn's end a moment before its server lets go, and a delete may follow a cancel. */
  private async released(sessionId: string): Promise<void> {
    const deadline = Date.now() + this.lease;
    while (Date.now() < deadline && (await this.producer.hasJobs(sessionId))) {
      if ((await this.app.store.summary(sessionId))?.status === 'unfinished') return;
      await sleep(RELEASE_POLL_MS);
    }
  }
}
