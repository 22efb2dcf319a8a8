import { pairsIn } from '../config/pairs.js';
import type { Settings } from '../config/schema.js';
import type { Destination, TraceSettings } from './tracing.js';

const WEAVE_URL = 'https://trace.wandb.ai/agents/otel/v1/traces';
const TRACES_PATH = '/v1/traces';

/** What the settings and the standard variables ask for, and why some of it cannot be done. */
export function traceSettings(
  settings: Settings['telemetry'],
  env: NodeJS.ProcessEnv,
): TraceSettings & { problems: string[] } {
  const problems: string[] = [];
  const off = !settings.enabled || isTrue(env.OTEL_SDK_DISABLED);
  const found = off ? [] : [collector(settings, env), weave(settings.weave, env)];
  const destinations = found.flatMap((each) => {
    if (typeof each !== 'string') return each ?? [];
    problems.push(each);
    return [];
  });
  return {
    destinations,
    problems,
    content: settings.content ?? isTrue(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT),
    resource: {
      ...pairsIn(env.OTEL_RESOURCE_ATTRIBUTES),
      ...(env.OTEL_SERVICE_NAME && { 'service.name': env.OTEL_SERVICE_NAME }),
    },
  };
}

function collector(
  { endpoint, headers }: Settings['telemetry'],
  env: NodeJS.ProcessEnv,
): Destination | string | undefined {
  // The variables' headers are keys to the variables' collector, and go to no other.
  if (endpoint) return { url: withTracesPath(endpoint), headers };
  const base = env.OTEL_EXPORTER_OTLP_ENDPOINT?.trim();
  const url = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT?.trim() || (base && withTracesPath(base));
  if (!url || !/otlp/i.test(env.OTEL_TRACES_EXPORTER || 'otlp')) return undefined;
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? '')) {
    return 'No traces are sent: the OTEL endpoint is not an address that starts with http:// or https://.';
  }
  if ((env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL) === 'grpc') {
    return "No traces are sent: Armature speaks OTLP over HTTP, not gRPC. Set telemetry.endpoint to the collector's HTTP port, usually 4318.";
  }
  const given = {
    ...pairsIn(env.OTEL_EXPORTER_OTLP_HEADERS),
    ...pairsIn(env.OTEL_EXPORTER_OTLP_TRACES_HEADERS),
  };
  return { url, headers: { ...given, ...headers } };
}

function weave(
  settings: Settings['telemetry']['weave'],
  env: NodeJS.ProcessEnv,
): Destination | string | undefined {
  const id = settings.project ?? env.WANDB_PROJECT_ID?.trim();
  const key = settings.api_key ?? env.WANDB_API_KEY?.trim();
  if (!id) return undefined;
  const [, entity, project] = /^([^/]+)\/([^/]+)$/.exec(id) ?? [];
  if (!entity || !project) return `No traces go to Weave: write its project as entity/project, not "${id}".`;
  if (!key) return 'No traces go to Weave: set WANDB_API_KEY, or telemetry.weave.api_key.';
  return {
    url: settings.url ?? WEAVE_URL,
    headers: { 'wandb-api-key': key, project_id: id },
    resource: { 'wandb.entity': entity, 'wandb.project': project },
  };
}

function withTracesPath(address: string): string {
  const bare = address.replace(/\/+$/, '');
  return bare.endsWith(TRACES_PATH) ? bare : bare + TRACES_PATH;
}

function isTrue(value = ''): boolean {
  return value.trim().toLowerCase() === 'true';
}
