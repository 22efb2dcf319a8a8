import type { LoadedSettings } from '../config/load.js';
import type { Listener } from '../runtime/journal.js';
import type { Services } from '../runtime/services.js';
import { traceSettings } from '../telemetry/destinations.js';
import type { Log } from '../telemetry/log.js';
import { logEvent } from '../telemetry/log-events.js';
import { startTracing } from '../telemetry/tracing.js';

interface Observed {
  readonly loaded: LoadedSettings;
  readonly log: Log;
  redact(text: string, folder: string): string;
}

/** Logs one session's events, and traces them if the settings ask for that. They are read again for each turn. */
export function observeSession(app: Observed, services: Services): Listener {
  let trace: Listener | undefined;
  let place: Parameters<Listener>[0] | undefined;

  const tracer = (): Listener | undefined => {
    const { problems: _, ...settings } = traceSettings(app.loaded.settings.telemetry, app.loaded.env);
    if (settings.destinations.length === 0) return undefined;
    const redact = (text: string, folder: string): string => app.redact(text, folder);
    return services
      .use('tracing', settings, () => startTracing({ ...settings, redact, onError: app.log.warn }))
      .observe();
  };

  return (event, replayed) => {
    if (!replayed) logEvent(app.log, event);
    if (event.type === 'session_started' || event.type === 'folder_changed') place = event;
    if (event.type === 'turn_started') {
      trace = tracer();
      if (place) trace?.(place, true);
    }
    trace?.(event, replayed);
  };
}
