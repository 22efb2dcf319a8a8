import { InputError } from '../../runtime/errors.js';
import { looseKey } from '../metadata/naming.js';
import { type Reply, type RestClient, signIn } from '../platform/rest.js';
import { modelRoutes } from '../platform/routes.js';
import type { Project } from '../project.js';

const PAGE = 5000;

export interface StoredRecord {
  id: number;
  [field: string]: unknown;
}

/** The running API, by model. Requests take no signal: one that is cut off might or might not have written. */
export class Api {
  private constructor(
    private readonly project: Project,
    private readonly routes: Map<string, string | undefined>,
    private client: RestClient,
  ) {}

  static async connect(project: Project): Promise<Api> {
    const routes = new Map(modelRoutes(project).map(({ model, path }) => [looseKey(model), path]));
    return new Api(project, routes.set('user', '/user'), await signIn(project));
  }

  async request<Data>(method: string, model: string, rest: string, body?: unknown): Promise<Reply<Data>> {
    const route = this.routes.get(looseKey(model));
    if (!route) throw new InputError(`${model} has no controller, so the API cannot reach its records.`);
    const reply = await this.client.request<Data>(method, route + rest, body);
    if (reply.status !== 401) return reply;
    // A long import outlasts its token.
    this.client = await signIn(this.project);
    return this.client.request<Data>(method, route + rest, body);
  }

  /** Every record, with at least the fields and relations named. */
  async records(
    model: string,
    { fields, populate = [] }: { fields: string[]; populate?: string[] },
    signal: AbortSignal,
  ): Promise<StoredRecord[]> {
    const query = new URLSearchParams({ limit: String(PAGE), 'sort[0]': 'id:asc' });
    // SolidX drops the relations from a query that names its fields.
    for (const name of populate.length > 0 ? [] : new Set(['id', ...fields])) query.append('fields', name);
    for (const name of populate) query.append('populate', name);
    // An API with templates/import loaded reads just these; any other passes over it.
    query.set('armatureImport[fields]', ['id', ...fields, ...populate].join());
    const all: StoredRecord[] = [];
    for (;;) {
      signal.throwIfAborted();
      const reply = await this.request<{ records: StoredRecord[] }>('GET', model, `?${query}`);
      if (!reply.ok) {
        throw new Error(
          `The API cannot list ${model} (${reply.status}: ${reply.message}). If the model has changed, run "armature up" first.`,
        );
      }
      const { records } = reply.data;
      all.push(...records);
      if (records.length < PAGE) return all;
      query.set('filters[id][$gt]', String(records.at(-1)?.id));
    }
  }
}
