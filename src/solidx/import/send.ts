import type { Api, StoredRecord } from './api.js';
import type { ImportPlan, Ready } from './plan.js';

/** Express takes 100 kB of JSON. */
const BATCH_BYTES = 95_000;
/** These say nothing of the rows, so every other row would meet them too. */
const FATAL_STATUSES = [401, 403, 404, 429, 502, 503, 504];

type Outcome = { record: StoredRecord } | { refusal: string };

/** True if the API has templates/import loaded, and can create this model's rows with nothing left out. */
export async function takesBatches(api: Api, model: string): Promise<boolean> {
  const reply = await api.request<{ takesBatches?: boolean }>(
    'GET',
    model,
    '?limit=1&armatureImport[probe]=1',
  );
  return reply.ok && reply.data.takesBatches === true;
}

/**
 * Gives what became of the rows of each request. One is sent at a time, so that ids and sequence numbers follow the
 * sheet, and it always runs to its end, so that the caller hears of every row written.
 */
export async function* send(
  plan: ImportPlan,
  rows: Ready[],
  signal: AbortSignal,
): AsyncGenerator<(Ready & Outcome)[]> {
  for (let done = 0; done < rows.length; ) {
    signal.throwIfAborted();
    const batch = plan.inBatches ? batchFrom(rows, done) : [];
    const outcomes =
      batch.length > 0 ? await sendBatch(plan, batch) : [await sendOne(plan, rows[done] as Ready)];
    yield outcomes.map((outcome, index) => ({ ...(rows[done + index] as Ready), ...outcome }));
    done += outcomes.length;
  }
}

async function sendOne({ api, model }: ImportPlan, { row, body }: Ready): Promise<Outcome> {
  const { ok, status, data, message } = await api.request<StoredRecord>('POST', model, '', body);
  if (FATAL_STATUSES.includes(status))
    throw new Error(`The API gave status ${status} for row ${row.number}: ${message}.`);
  return ok ? { record: data } : { refusal: message };
}

/** The API may answer for only the first rows. */
async function sendBatch({ api, model, sources }: ImportPlan, batch: Ready[]): Promise<Outcome[]> {
  const keys = sources.flatMap(({ targets }) => (targets?.model === model ? [targets.key] : []));
  const armatureImport = { rows: batch.map(({ body }) => body), fields: ['id', 'createdAt', ...keys] };
  const { ok, status, data, message } = await api.request<Outcome[]>('POST', model, '/bulk', {
    armatureImport,
  });
  if (!ok) throw new Error(`The API gave status ${status} from row ${batch[0]?.row.number} on: ${message}.`);
  return data;
}

function batchFrom(rows: Ready[], start: number): Ready[] {
  let end = start;
  for (let bytes = 0; end < rows.length; end++) {
    bytes += Buffer.byteLength(JSON.stringify(rows[end]?.body)) + 1;
    if (bytes > BATCH_BYTES) break;
  }
  return rows.slice(start, end);
}
