import type { Action, Frame, FrameOf, WireAnswer } from '../../server/protocol.js';
import { socketProtocols } from '../../server/subprotocols.js';
import { Refused, UNREACHABLE } from './api.js';

/** Says whether it has what it waited for. With no frame, the socket has closed. */
type Waiter = (frame?: Frame) => boolean;

export interface SocketListener {
  onFrame(frame: Frame): void;
  /** Called once, unless `close` was. */
  onLost(): void;
}

/** One WebSocket, on which an action is a promise of the frame that confirms it. */
export class Socket {
  private readonly wire: WebSocket;
  private readonly settled: Promise<unknown>;
  private waiters: Waiter[] = [];

  constructor(
    secret: string,
    private listener?: SocketListener,
  ) {
    this.wire = new WebSocket(
      new URL('ws/agent', location.href).href.replace(/^http/, 'ws'),
      socketProtocols(secret),
    );
    this.settled = new Promise((resolve) => {
      this.wire.onopen = resolve;
      this.wire.onerror = resolve;
    });
    this.wire.onmessage = ({ data }) => {
      const frame: Frame = JSON.parse(data);
      const isAwaited = this.waiters.length > 0;
      this.waiters = this.waiters.filter((waiter) => !waiter(frame));
      if (frame.type !== 'error' || !isAwaited) this.listener?.onFrame(frame);
    };
    this.wire.onclose = () => {
      for (const waiter of this.waiters.splice(0)) waiter();
      this.listener?.onLost();
    };
  }

  async send(action: Action): Promise<void> {
    await this.settled;
    if (this.wire.readyState !== WebSocket.OPEN) throw new Error(UNREACHABLE);
    this.wire.send(JSON.stringify(action));
  }

  async request<Type extends Frame['type']>(
    action: Action,
    type: Type,
    isIt: (frame: FrameOf<Type>) => boolean = () => true,
  ): Promise<FrameOf<Type>> {
    await this.send(action);
    return new Promise((resolve, reject) => {
      this.waiters.push((frame) => {
        if (!frame) reject(new Error('The connection was lost before the server confirmed that.'));
        else if (frame.type === 'error') reject(new Refused(frame.data.error, frame.data.status));
        else if (frame.type === type && isIt(frame as FrameOf<Type>)) resolve(frame as FrameOf<Type>);
        else return false;
        return true;
      });
    });
  }

  /** Returns once the answer is stored, where REST would hold a connection until the turn is over. */
  async answer(session_id: string, approval_id: string, answer: WireAnswer): Promise<void> {
    await this.request(
      { action: 'answer', session_id, approval_id, ...answer },
      'ApprovalAnswered',
      ({ data }) => data.approval_id === approval_id,
    );
  }

  close(): void {
    this.listener = undefined;
    this.wire.close();
  }
}
