import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Document } from 'yaml';
import type { LoadedSettings } from '../config/load.js';
import { armatureHome } from '../config/paths.js';
import type { Settings } from '../config/schema.js';
import type { ModelPick } from '../config/switch-model.js';
import { type McpServers, mcpServers } from '../mcp/servers.js';
import { InputError } from '../runtime/errors.js';
import type { Listener } from '../runtime/journal.js';
import type { Model } from '../runtime/model.js';
import type { Mode, Rule } from '../runtime/policy.js';
import type { Secrets } from '../runtime/secrets.js';
import { Services } from '../runtime/services.js';
import { Session, type SessionOptions } from '../runtime/session.js';
import { findSession, type JournalStore, type SessionFilter, type SessionSummary } from '../runtime/store.js';
import type { Runtime } from '../runtime/turn.js';
import { storeFor } from '../stores/index.js';
import { type Log, type LogLevel, openLog } from '../telemetry/log.js';
import { actorOf } from './actor.js';
import { erasingAll } from './erase.js';
import { Memory } from './memory.js';
import { observeSession } from './observe.js';
import { withholdProjectSecrets } from './redact.js';
import { Responses } from './responses.js';
import { type Place, Wiring, workingFolder } from './wiring.js';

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
  readonly store: JournalStore;
  readonly memory = new Memory(
    () => ({ ...this.loaded, services: this.services }),
    () => this.runtime,
    () => this.responses.clear(),
  );
  private readonly responses: Responses;
  private readonly runtime: Runtime;
  private readonly services = new Services();
  private chosenMode: Mode | undefined;
  private readonly places = new WeakMap<Session, Place>();
  private wiring: Wiring;

  constructor(private readonly options: AppOptions = {}) {
    this.chosenMode = options.mode;
    this.wiring = new Wiring(options, this.services);
    const { settings, env } = this.wiring.loaded;
    this.folder = workingFolder(resolve(options.cwd ?? '.', settings.environment.cwd ?? '.'), env);
    withholdProjectSecrets(this.folder, env);
    const home = armatureHome(options.env);
    this.log = openLog({
      folder: join(home, 'logs'),
      level: options.logLevel ?? 'info',
      redact: (text) => this.redact(text, this.folder),
    });
    this.responses = new Responses(this, options.env);
    this.store = erasingAll(storeFor(settings.store, home, env), this.responses, options.env);
    this.runtime = this.runtimeAt({ start: this.folder, folder: this.folder });
  }

  get loaded(): LoadedSettings {
    return this.wiring.loaded;
  }

  get settings(): Settings {
    return this.wiring.loaded.settings;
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

  /** The settings and the mode that a session works under, which are those of its own project. */
  governing(session?: Session): LoadedSettings & { mode: Mode; root: string } {
    const place = session && this.places.get(session);
    const { loaded } = this.wiringAt(place);
    return {
      ...loaded,
      mode: this.chosenMode ?? loaded.settings.agent.mode,
      root: place?.folder ?? this.folder,
    };
  }

  /** Open sessions follow the new settings from their next call on. If the file is invalid, the old ones stay. */
  reloadSettings(): void {
    this.wiring = this.wiring.reloaded();
    this.mcp.configure(this.loaded);
  }

  /** Puts every agent on this model from its next call on, until the settings say something new about models. */
  switchModel(pick: ModelPick): void {
    this.wiring.switchModel(pick);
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
    const place = { start: folder, folder };
    const session = Session.create(this.runtimeAt(place), folder, listener, options);
    this.places.set(session, place);
    return session;
  }

  /** Takes an id or an unambiguous start of one. The listener first hears the stored events. */
  async openSession(id: string, listener?: Listener): Promise<Session> {
    const found = await findSession(this.store, id);
    const place = { start: found.folder, folder: found.folder };
    const session = await Session.open(this.runtimeAt(place), found.id, listener);
    // If its project's settings are invalid, that is said now and not in the middle of a turn.
    this.wiringAt(place);
    this.places.set(session, place);
    return session;
  }

  /** Newest first. */
  listSessions(filter: SessionFilter): Promise<SessionSummary[]> {
    return this.store.list(filter);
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
    await this.store.close();
    await this.responses.close();
    await this.log.close();
  }

  private wiringAt(place: Place | undefined): Wiring {
    if (!place || (place.start === this.folder && place.folder === this.folder)) return this.wiring;
    return this.wiring.elsewhere(place.folder, place.start === this.folder ? undefined : place.start);
  }

  /** A session's runtime. `place` follows the session's events. */
  private runtimeAt(place: Place): Runtime {
    const wiring = (): Wiring => this.wiringAt(place);
    const settings = (): Settings => wiring().loaded.settings;
    return {
      store: this.store,
      agents: () => wiring().team(),
      modelFor: async (agent) => this.responses.forAgent(await (await wiring().models()).forAgent(agent)),
      auxiliary: (model) => this.responses.forAuxiliary(model),
      compactAt: () => settings().context.compact_at,
      observe: () => {
        const observe = observeSession(this, this.services);
        return (event, replayed) => {
          if (event.type === 'session_started') place.start = event.folder;
          if (event.type === 'session_started' || event.type === 'folder_changed')
            place.folder = event.folder;
          observe(event, replayed);
        };
      },
      memory: this.memory,
      policy: () => ({ mode: this.chosenMode ?? settings().agent.mode, rules: settings().policy.rules }),
      limits: () => ({ modelCalls: settings().agent.step_limit, cost: settings().agent.cost_limit }),
      redact: (text, folder) => wiring().secrets(folder).mask(text),
      secrets: (folder) => wiring().secrets(folder),
      actor: actorOf(this.options.frontEnd ?? 'cli'),
    };
  }
}
