import type { Writable } from 'node:stream';
import type { WebSocket } from 'ws';
import { type Signal, signalOnce } from '../../runtime/signal.js';

/** With this much unsent, feeds stop until the reader has caught up. */
const CONGESTED_BYTES = 512 * 1024;
/** Replies to a reader's own actions are not held back, so they have a limit of their own. */
const MOST_UNSENT_BYTES = 64 * 1024 * 1024;
const HEARTBEAT_MS = 30_000;

/** The sending side of a socket. It tells when the reader is behind, and hangs up on one that has gone silent. */
export class Line {
  private drained: Signal | undefined;

  constructor(
    private readonly socket: WebSocket,
    private readonly wire: Writable,
  ) {
    let isAlive = true;
    const heartbeat = setInterval(() => {
      if (!isAlive) return socket.terminate();
      isAlive = false;
      socket.ping();
    }, HEARTBEAT_MS);
    socket.on('pong', () => {
      isAlive = true;
    });
    wire.on('drain', this.onDrained);
    socket.once('close', () => {
      clearInterval(heartbeat);
      this.onDrained();
    });
  }

  send(frame: object): void {
    if (!this.isOpen) return;
    // Writing is most of a token's cost, so those that are read together go out together,
    // and before any other session's are read.
    if (!this.wire.writableCorked) {
      this.wire.cork();
      process.nextTick(this.uncork);
    }
    if (this.socket.bufferedAmount > MOST_UNSENT_BYTES) this.socket.terminate();
    else this.socket.send(JSON.stringify(frame));
  }

  congestion(): Promise<void> | undefined {
    if (!this.drained && this.isCongested) this.drained = signalOnce();
    return this.drained?.promise;
  }

  get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  private get isCongested(): boolean {
    return this.isOpen && this.socket.bufferedAmount > CONGESTED_BYTES;
  }

  private readonly uncork = (): void => this.wire.uncork();

  private readonly onDrained = (): void => {
    this.drained?.resolve();
    this.drained = undefined;
  };
}
