import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Document } from 'yaml';
import { type LoadedSettings, loadSettings } from '../config/load.js';
import { armatureHome } from '../config/paths.js';
import type { Settings } from '../config/schema.js';
import { secretValues, withholdKeys } from '../config/secrets.js';
import { type ModelPick, settingsOf, withOnlyModel } from '../config/switch-model.js';
import { type McpServers, mcpServers } from '../mcp/servers.js';
import type { Models } from '../providers/index.js';
import { InputError } from '../runtime/errors.js';
import type { Listener } from '../runtime/journal.js';
import type { Model } from '../runtime/model.js';
import type { Mode, Rule } from '../runtime/policy.js';
import type { Secrets } from '../runtime/secrets.js';
import { Services } from '../runtime/services.js';
import { Session, type SessionOptions } from '../runtime/session.js';
import { findSession, type JournalStore, type SessionFilter, type SessionSummary } from '../runtime/store.js';
import type { Runtime } from '../runtime/turn.js';
import { findProject } from '../solidx/project.js';
import { storeFor } from '../stores/index.js';
import { traceSettings } from '../telemetry/destinations.js';
import { type Log, type LogLevel, openLog } from '../telemetry/log.js';
import { actorOf } from './actor.js';
import { Memory } from './memory.js';
import { observeSession } from './observe.js';
import { createSecrets } from './redact.js';
import { Responses } from './responses.js';

export interface AppOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  settingsFile?: string | undefined;
  /** Named in the audit trail, beside the user. */
  frontEnd?: string;
  /** Prevails over the settings. */
  mode?: Mode | undefined;
  logLevel?: LogLevel | undefined;
}

export interface AgentInfo {
  name: string;
  description: string;
  tools: string[];
  lacks: string | undefined;
  /** Unknown until the first request when the model is found by asking Ollama. */
  model: string | undefined;
}

/** The one service behind every front end: it wires settings, store, models and agents into sessions. */
export class App {
  /** Where new sessions work: the project's root, or the working folder when that is in no project. */
  readonly folder: string;
  /** Goes to files in the home folder, never to the screen. */
  readonly log: Log & { close(): Promise<void> };
  readonly memory = new Memory(
    () => ({ ...this.loaded, services: this.services }),
    () => this.runtime,
    () => this.responses.clear(),
  );
  private readonly responses: Responses;
  private readonly runtime: Runtime;
  private readonly services = new Services();
  private chosenMode: Mode | undefined;
  private chosenModel: ModelPick | undefined;
  private wiring: Wiring;

  constructor(private readonly options: AppOptions = {}) {
    this.chosenMode = options.mode;
    this.wiring = wire(options, this.services);
    const { settings, env } = this.wiring.loaded;
    this.folder = workingFolder(resolve(options.cwd ?? '.', settings.environment.cwd ?? '.'), env);
    this.log = openLog({
      folder: join(armatureHome(options.env), 'logs'),
      level: options.logLevel ?? 'info',
      redact: (text) => this.redact(text, this.folder),
    });
    this.responses = new Responses(this, options.env);
    this.runtime = {
      store: this.responses.clearedWith(storeFor(settings.store, armatureHome(options.env), env)),
      agents: () => this.wiring.team(),
      modelFor: async (agent) => this.responses.forAgent(await this.modelFor(agent)),
      auxiliary: (model) => this.responses.forAuxiliary(model),
      compactAt: () => this.settings.context.compact_at,
      observe: () => observeSession(this, this.services),
      memory: this.memory,
      policy: () => ({ mode: this.mode, rules: this.settings.policy.rules }),
      limits: () => ({ modelCalls: this.settings.agent.step_limit, cost: this.settings.agent.cost_limit }),
      redact: (text, folder) => this.redact(text, folder),
      secrets: (folder) => this.wiring.secrets(folder),
      actor: actorOf(options.frontEnd ?? 'cli'),
    };
  }

  get loaded(): LoadedSettings {
    return this.wiring.loaded;
  }

  get settings(): Settings {
    return this.wiring.loaded.settings;
  }

  get store(): JournalStore {
    return this.runtime.store;
  }

  get mcp(): McpServers {
    return mcpServers(this.services, this.loaded);
  }

  get mode(): Mode {
    return this.chosenMode ?? this.settings.agent.mode;
  }

  set mode(mode: Mode) {
    this.chosenMode = mode;
  }

  /** Open sessions follow the new settings from their next call on. If the file is invalid, the old ones stay. */
  reloadSettings(): void {
    const next = wire(this.options, this.services);
    if (!isDeepStrictEqual(next.loaded.settings.models, this.settings.models)) this.chosenModel = undefined;
    this.wiring = next;
    this.mcp.configure(next.loaded);
    if (this.chosenModel) this.switchModel(this.chosenModel);
  }

  /** Puts every agent on this model from its next call on, until the settings say something new about models. */
  switchModel(pick: ModelPick): void {
    const { settings, env } = this.loaded;
    this.chosenModel = pick;
    this.wiring.models = modelsOf(withOnlyModel(settings, settingsOf(settings, pick)), env);
  }

  /** Changes some values in the settings file, keeping the rest of its text, and puts them into effect. */
  async changeSettings(change: (document: Document) => void): Promise<void> {
    const { updateSettings } = await import('../config/edit.js');
    await updateSettings(this.loaded.file, change, this.loaded.env);
    this.reloadSettings();
  }

  saveRules(rules: readonly Rule[]): Promise<void> {
    return this.changeSettings((document) => {
      const path = ['policy', 'rules'];
      const saved = document.toJS()?.policy?.rules ?? [];
      const added = rules.filter((rule) => !saved.some((known: Rule) => isDeepStrictEqual(known, rule)));
      const nodes = added.map((rule) => document.createNode(rule, { flow: true }));
      if (saved.length > 0) for (const node of nodes) document.addIn(path, node);
      else if (document.toJS()?.policy) document.setIn(path, document.createNode(nodes));
      else document.set('policy', document.createNode({ rules: nodes }));
    });
  }

  /** For text that a front end stores itself. */
  redact(text: string, folder: string): string {
    return this.wiring.secrets(folder).mask(text);
  }

  secrets(folder: string): Secrets {
    return this.wiring.secrets(folder);
  }

  newSession(listener?: Listener, folder = this.folder, options?: SessionOptions): Session {
    return Session.create(this.runtime, folder, listener, options);
  }

  /** Takes an id or an unambiguous start of one. The listener first hears the stored events. */
  async openSession(id: string, listener?: Listener): Promise<Session> {
    const found = await findSession(this.store, id);
    return Session.open(this.runtime, found.id, listener);
  }

  /** Newest first. */
  listSessions(filter: SessionFilter): Promise<SessionSummary[]> {
    return this.runtime.store.list(filter);
  }

  /** A command such as `apply` leaves a session too, which must not hide the conversation before it. */
  async latestSessionId(): Promise<string> {
    for (const resumable of [true, false]) {
      const [latest] = await this.listSessions({ folder: this.folder, resumable, limit: 1 });
      if (latest) return latest.id;
    }
    throw new InputError(
      `There is no session to continue in ${this.folder}. "armature sessions" lists them all.`,
    );
  }

  /** The agent's model itself, with no cache in front of it. */
  async modelFor(agent: string): Promise<Model> {
    return (await this.wiring.models()).forAgent(agent);
  }

  async agents(): Promise<AgentInfo[]> {
    const [team, models] = await Promise.all([this.wiring.team(), this.wiring.models()]);
    return team.map(({ name, description, tools, lacks }) => ({
      lacks: lacks?.(),
      name,
      description,
      tools: tools.map((tool) => tool.name),
      model: models.describe(name),
    }));
  }

  async close(): Promise<void> {
    this.memory.close();
    await this.services.close();
    await this.runtime.store.close();
    await this.responses.close();
    await this.log.close();
  }
}

type Wiring = ReturnType<typeof wire>;

/** All that follows from one reading of the settings. Agents and providers load when first needed. */
function wire({ settingsFile, cwd = process.cwd(), env = process.env }: AppOptions, services: Services) {
  const loaded = loadSettings({
    file: settingsFile,
    cwd,
    env,
    rootOf: (settings, variables) => workingFolder(resolve(cwd, settings.environment.cwd), variables),
  });
  withholdKeys(loaded.settings);
  loaded.warnings.push(...traceSettings(loaded.settings.telemetry, loaded.env).problems);
  return {
    loaded,
    secrets: createSecrets(secretValues(loaded.settings, loaded.env), armatureHome(env)),
    team: once(async () => (await import('../agents/team.js')).createTeam({ ...loaded, services })),
    models: modelsOf(loaded.settings, loaded.env),
  };
}

function modelsOf(settings: Settings, env: NodeJS.ProcessEnv): () => Promise<Models> {
  return once(async () => (await import('../providers/index.js')).createModels(settings, env));
}

function workingFolder(cwd: string, env: NodeJS.ProcessEnv): string {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${cwd} is not a folder. Correct environment.cwd in the settings.`);
  }
  return findProject(cwd, env)?.root ?? cwd;
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}
