import { messageOf } from '../runtime/errors.js';
import type { Listener } from '../runtime/journal.js';

export interface Destination {
  /** The whole address, such as http://localhost:4318/v1/traces. */
  url: string;
  headers?: Record<string, string>;
  /** Resource attributes for this destination alone. */
  resource?: Record<string, string>;
}

export interface TraceSettings {
  destinations: Destination[];
  /** Whether spans carry messages, arguments and results. */
  content?: boolean;
  /** Resource attributes, such as `service.name`. */
  resource?: Record<string, string>;
}

export interface TracingOptions extends TraceSettings {
  /** Takes secrets out of text, given the folder that the session works in. */
  redact?(text: string, folder: string): string;
  /** Hears why spans were lost. A run never does. */
  onError?(text: string): void;
}

export interface Tracing {
  /** A listener for one session, from its first stored event on. */
  observe(): Listener;
  /** Sends what is left, but does not wait long for a collector. */
  close(): Promise<void>;
}

/** Turns sessions into OpenTelemetry traces. The SDK loads with the first event that is not a replayed one. */
export function startTracing(options: TracingOptions): Tracing {
  let loading: Promise<import('./sdk.js').Sdk | undefined> | undefined;
  const report = (error: unknown): undefined => void options.onError?.(messageOf(error));

  return {
    observe(): Listener {
      let early: Parameters<Listener>[] = [];
      let hear: Listener | undefined;
      let waiting = false;
      const pass: Listener = (event, replayed) => {
        try {
          hear?.(event, replayed);
        } catch (error) {
          report(error);
        }
      };
      return (event, replayed) => {
        if (hear) return pass(event, replayed);
        if (event.type === 'turn_started' && !waiting) early = early.filter(([past]) => 'folder' in past);
        early.push([event, replayed]);
        if (replayed || waiting) return;
        waiting = true;
        loading ??= import('./sdk.js').then(({ openSdk }) => openSdk(options)).catch(report);
        void loading.then((sdk) => {
          hear = sdk?.listener() ?? ((): void => {});
          for (const heard of early.splice(0)) pass(...heard);
        });
      };
    },
    close: async () => (await loading)?.close().catch(report),
  };
}
