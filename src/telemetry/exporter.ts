import { setTimeout as sleep } from 'node:timers/promises';
import { type ExportResult, ExportResultCode } from '@opentelemetry/core';
import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableSpan, SpanExporter } from '@opentelemetry/sdk-trace-base';
import { EnvHttpProxyAgent, request } from 'undici';
import { messageOf } from '../runtime/errors.js';
import type { Destination } from './tracing.js';

const TIMEOUT_MS = 10_000;
/** How long leaving waits for a collector that has not failed, counted from its first unanswered request. */
const LEAVING_MS = 1000;
const LAST_CHANCE_MS = 50;
const RETRY_MS = 1000;
const WORTH_A_RETRY = new Set([429, 502, 503, 504]);

/**
 * Posts the SDK's protobuf. The SDK's own exporter cannot be stopped, so its retries would hold up
 * the exit, and it adds the headers of the OTEL variables, which are keys, to every destination.
 */
export class OtlpExporter implements SpanExporter {
  private readonly dispatcher = new EnvHttpProxyAgent();
  private readonly stopped = new AbortController();
  private failing = false;
  private leaving = false;
  private unansweredSince: number | undefined;

  constructor(
    private readonly destination: Destination,
    private readonly onError: (text: string) => void,
  ) {}

  export(spans: ReadableSpan[], done: (result: ExportResult) => void): void {
    this.unansweredSince ??= Date.now();
    this.post(ProtobufTraceSerializer.serializeRequest(spans)).then(
      () => {
        this.failing = false;
        this.unansweredSince = undefined;
        done({ code: ExportResultCode.SUCCESS });
      },
      (error) => {
        const cause = this.stopped.signal.aborted ? 'it did not answer in time' : messageOf(error);
        if (!this.failing)
          this.onError(`Traces did not reach ${new URL(this.destination.url).host}: ${cause}`);
        this.failing = true;
        done({ code: ExportResultCode.FAILED, error });
      },
    );
  }

  /** Runs the last flush, and cuts off whatever is still under way when time is up. */
  async leave(flush: () => Promise<void>): Promise<void> {
    this.leaving = true;
    const left = this.failing ? 0 : LEAVING_MS - (Date.now() - (this.unansweredSince ?? Date.now()));
    const late = setTimeout(() => this.stopped.abort(), Math.max(LAST_CHANCE_MS, left));
    const cutOff = new Promise((resolve) => this.stopped.signal.addEventListener('abort', resolve));
    await Promise.race([flush().catch(() => {}), cutOff]);
    clearTimeout(late);
    this.stopped.abort();
    await this.dispatcher.destroy();
  }

  async shutdown(): Promise<void> {}

  private async post(body: Uint8Array | undefined, retries = 1): Promise<void> {
    const { url, headers } = this.destination;
    const { signal } = this.stopped;
    const response = await request(url, {
      method: 'POST',
      body,
      signal,
      dispatcher: this.dispatcher,
      headers: { ...headers, 'content-type': 'application/x-protobuf' },
      headersTimeout: TIMEOUT_MS,
      bodyTimeout: TIMEOUT_MS,
    });
    await response.body.dump();
    const status = response.statusCode;
    if (status < 300) return;
    if (!WORTH_A_RETRY.has(status) || retries === 0 || this.leaving) throw new Error(`HTTP ${status}`);
    await sleep(RETRY_MS, undefined, { signal });
    return this.post(body, retries - 1);
  }
}
