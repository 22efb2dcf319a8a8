import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type LoadedSettings, loadSettings } from '../config/load.js';
import { armatureHome } from '../config/paths.js';
import { sealKey } from '../config/seal-key.js';
import { secretValues, withholdKeys, withholdVariables } from '../config/secrets.js';
import { type ModelPick, settingsOf, withOnlyModel } from '../config/switch-model.js';
import { mcpServers } from '../mcp/servers.js';
import type { Models } from '../providers/index.js';
import type { Agent } from '../runtime/agent.js';
import { InputError } from '../runtime/errors.js';
import type { Secrets } from '../runtime/secrets.js';
import { Services } from '../runtime/services.js';
import { findProject } from '../solidx/project.js';
import { traceSettings } from '../telemetry/destinations.js';
import { createSecrets } from './redact.js';

/** Where a session began, and where it works now. They differ once it has made a project. */
export interface Place {
  start: string;
  folder: string;
}

interface Source {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  settingsFile?: string | undefined;
  /** The project's folder, where that is not to be found from `cwd`. */
  root?: string;
}

/** All that follows from one reading of the settings. Agents and providers load when first needed. */
export class Wiring {
  readonly loaded: LoadedSettings;
  readonly secrets: (folder: string) => Secrets;
  private readonly others = new Map<string, Wiring>();
  private pick: ModelPick | undefined;
  private madeTeam: Promise<readonly [Agent, ...Agent[]]> | undefined;
  private madeModels: Promise<Models> | undefined;

  constructor(
    private readonly source: Source,
    private readonly services: Services,
  ) {
    const { settingsFile, cwd = process.cwd(), env = process.env, root } = source;
    const loaded = loadSettings({
      file: settingsFile,
      cwd,
      env,
      rootOf: (settings, variables) =>
        root ?? workingFolder(resolve(cwd, settings.environment.cwd), variables),
    });
    withholdKeys(loaded.settings, loaded.env);
    withholdVariables(loaded.env, loaded.folderEnv.forServers);
    loaded.warnings.push(...traceSettings(loaded.settings.telemetry, loaded.env).problems);
    this.loaded = loaded;
    this.secrets = createSecrets(
      secretValues(loaded.settings, loaded.env),
      sealKey(armatureHome(env), loaded.env.ARMATURE_SEAL_KEY),
    );
  }

  team(): Promise<readonly [Agent, ...Agent[]]> {
    this.madeTeam ??= import('../agents/team.js').then(({ createTeam }) =>
      createTeam({ ...this.loaded, services: this.services }),
    );
    return this.madeTeam;
  }

  models(): Promise<Models> {
    const { settings, env } = this.loaded;
    const { pick } = this;
    this.madeModels ??= import('../providers/index.js').then(({ createModels }) =>
      createModels(pick ? withOnlyModel(settings, settingsOf(settings, pick)) : settings, env),
    );
    return this.madeModels;
  }

  switchModel(pick: ModelPick): void {
    for (const wiring of [this, ...this.others.values()]) {
      wiring.pick = pick;
      wiring.madeModels = undefined;
    }
  }

  reloaded(): Wiring {
    const next = new Wiring(this.source, this.services);
    if (isDeepStrictEqual(next.loaded.settings.models, this.loaded.settings.models)) next.pick = this.pick;
    return next;
  }

  /** For a session in another project: that project's settings, and the `.env` of `cwd`, in place of these. */
  elsewhere(root: string, cwd = this.loaded.folderEnv.folder): Wiring {
    const key = JSON.stringify([root, cwd]);
    const known = this.others.get(key);
    if (known) return known;
    const settingsFile = this.source.settingsFile && this.loaded.file;
    const services = this.services.use(`project ${key}`, undefined, () => new Services());
    const other = new Wiring({ env: this.source.env, settingsFile, cwd, root }, services);
    const isAlike = (['settings', 'env'] as const).every((part) =>
      isDeepStrictEqual(other.loaded[part], this.loaded[part]),
    );
    other.pick = this.pick;
    mcpServers(services, other.loaded).configure(other.loaded);
    this.others.set(key, isAlike ? this : other);
    return isAlike ? this : other;
  }
}

export function workingFolder(cwd: string, env: NodeJS.ProcessEnv): string {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${cwd} is not a folder. Correct environment.cwd in the settings.`);
  }
  return findProject(cwd, env)?.root ?? cwd;
}
