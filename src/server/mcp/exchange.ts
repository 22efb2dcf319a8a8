import { isRecord } from '../../solidx/metadata/types.js';
import { waitingCallIn } from './approval.js';
import type { Entry } from './audit.js';

type Message = Record<string, unknown>;
type Ending = Omit<Entry, 'method'>;

/** Watches the JSON-RPC messages of one connection or HTTP request, and makes an audit entry of each request. */
export class Exchange {
  private readonly open = new Map<unknown, { message: Message; since: number }>();

  constructor(private readonly record: (entry: Entry) => void) {}

  get isAnswered(): boolean {
    return this.open.size === 0;
  }

  /** The message need not be valid. */
  received(message: unknown): void {
    if (!isRecord(message) || typeof message.method !== 'string') return;
    this.finish(cancelledBy(message), { status: 'cancelled' });
    // A repeated id must not hide the request that had it first.
    this.finish(message.id, { status: 'error', errorMessage: 'Another request took its id.' });
    this.open.set(message.id, { message, since: performance.now() });
    if (message.id === undefined) this.finish(undefined, { status: 'success' });
  }

  sent(message: unknown): void {
    if (!isRecord(message) || 'method' in message) return;
    if (this.open.has(message.id)) this.finish(message.id, endingOf(message));
    // An error with no id turns the whole request down.
    else if (message.error && message.id === null) this.end(endingOf(message));
  }

  end(ending: Ending = { status: 'cancelled' }): void {
    for (const id of this.open.keys()) this.finish(id, ending);
  }

  private finish(id: unknown, ending: Ending): void {
    const request = this.open.get(id);
    if (!request) return;
    this.open.delete(id);
    const { method, params } = request.message;
    const tool = method === 'tools/call' && isRecord(params) ? params.name : undefined;
    this.record({
      method: String(method),
      requestId: typeof id === 'string' || typeof id === 'number' ? String(id) : undefined,
      tool: typeof tool === 'string' ? tool : undefined,
      params,
      milliseconds: performance.now() - request.since,
      ...ending,
    });
  }
}

/** The id of the request that this message cancels, if it does. */
export function cancelledBy(message: unknown): string | number | undefined {
  if (!isRecord(message) || message.method !== 'notifications/cancelled') return undefined;
  return (message.params as { requestId?: string | number } | undefined)?.requestId;
}

function endingOf({ result, error }: Message): Ending {
  if (isRecord(error)) {
    return { status: 'error', errorCode: Number(error.code), errorMessage: String(error.message) };
  }
  const { isError, resultType, content } = result as { content?: { text: string }[] } & Message;
  const text = content?.[0]?.text;
  if (resultType === 'input_required') return { status: 'asked', result };
  const waitsAs = waitingCallIn(text);
  if (waitsAs) return { status: 'waiting', result, waitsAs };
  return isError ? { status: 'error', result, errorMessage: text } : { status: 'success', result };
}
