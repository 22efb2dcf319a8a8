import { hash } from 'node:crypto';
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, TraceFlags, trace } from '@opentelemetry/api';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { AlwaysOnSampler, BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import manifest from '../../package.json' with { type: 'json' };
import { shortHash } from '../runtime/hash.js';
import type { Listener } from '../runtime/journal.js';
import { OtlpExporter } from './exporter.js';
import { type EndedSpan, SessionSpans } from './spans.js';
import type { Destination, TracingOptions } from './tracing.js';

const BATCH_DELAY_MS = 1000;
/** With content, a larger batch could pass the size that collectors take. */
const BATCH_SIZE = 48;

export interface Sdk {
  listener(): Listener;
  close(): Promise<void>;
}

export function openSdk(options: TracingOptions): Sdk {
  const outlets = options.destinations.map((destination) => openOutlet(destination, options));
  return {
    listener(): Listener {
      const spans = new SessionSpans(options, (span) => {
        for (const outlet of outlets) outlet.send(span);
      });
      return (event, replayed) => spans.hear(event, replayed ?? false);
    },
    close: async () => void (await Promise.all(outlets.map((outlet) => outlet.close()))),
  };
}

function openOutlet(
  destination: Destination,
  { resource, onError = (): void => {} }: TracingOptions,
): { send(span: EndedSpan): void; close(): Promise<void> } {
  const exporter = new OtlpExporter(destination, onError);
  const next = { traceId: '', spanId: '' };
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({
      'service.name': manifest.name,
      'service.version': manifest.version,
      ...resource,
      ...destination.resource,
    }),
    sampler: new AlwaysOnSampler(),
    idGenerator: { generateTraceId: () => next.traceId, generateSpanId: () => next.spanId },
    spanProcessors: [
      new BatchSpanProcessor(exporter, {
        scheduledDelayMillis: BATCH_DELAY_MS,
        maxExportBatchSize: BATCH_SIZE,
      }),
    ],
  });
  const tracer = provider.getTracer(manifest.name, manifest.version);

  return {
    // Ids follow from the journal, so that any process that carries a turn on gives the same ones.
    send({ turn, key, parent, name, remote, start, end, attributes, events, failure }): void {
      const traceId = hash('sha256', turn).slice(0, 32);
      const idOf = (part: string): string => shortHash(`${turn} ${part}`);
      Object.assign(next, { traceId, spanId: idOf(key) });
      const context = parent
        ? trace.setSpanContext(ROOT_CONTEXT, {
            traceId,
            spanId: idOf(parent),
            traceFlags: TraceFlags.SAMPLED,
          })
        : ROOT_CONTEXT;
      const kind = remote ? SpanKind.CLIENT : SpanKind.INTERNAL;
      const span = tracer.startSpan(name, { kind, attributes, startTime: new Date(start) }, context);
      for (const event of events) span.addEvent(event.name, event.attributes, new Date(event.at));
      if (failure) {
        span.setAttribute('error.type', failure.type);
        span.setStatus({ code: SpanStatusCode.ERROR, message: failure.message });
      }
      span.end(new Date(end));
    },
    close: () => exporter.leave(() => provider.shutdown()),
  };
}
