import { mkdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App } from '../src/app/app.js';
import type { ModelSettings } from '../src/config/schema.js';
import { trustInstalledCode } from '../src/config/trust.js';
import type { SessionEvent } from '../src/runtime/events.js';
import type { Session } from '../src/runtime/session.js';
import type { Totals } from '../src/runtime/state.js';
import type { Case } from './case.js';
import { writeFiles, writeFixture } from './fixtures.js';
import { grade } from './grade/index.js';
import { ProviderWatch } from './provider-watch.js';
import { Snapshot } from './snapshot.js';
import { answerFor, RULES } from './user.js';

export interface Setup {
  model: ModelSettings;
  env: NodeJS.ProcessEnv;
  site: string;
  seconds: number;
  signal: AbortSignal;
  onEvent?(event: SessionEvent): void;
}

export interface Attempt {
  /** Empty if it passed. */
  faults: string[];
  totals: Totals;
  seconds: number;
  events: SessionEvent[];
}

/** Runs one case in a new project and home. Throws if the provider fails or `signal` aborts, since neither is a result. */
export async function runCase(wanted: Case, setup: Setup): Promise<Attempt> {
  const scratch = claimScratch();
  try {
    const [project, home] = [join(scratch, 'project'), join(scratch, 'home')];
    await writeFixture(project, wanted.fixture, wanted.files);
    writeFiles(home, { 'settings.yaml': JSON.stringify(settingsFor(setup)) });
    trustInstalledCode(project);
    const before = new Snapshot(project);
    const app = new App({ cwd: project, env: { ...setup.env, ARMATURE_HOME: home } });
    const { timedOut, ...talk } = await converse(app, wanted, setup).finally(() => app.close());
    const faults = timedOut ? [`It was stopped at the time limit of ${setup.seconds} s.`] : [];
    try {
      faults.push(...grade(wanted, { before, after: new Snapshot(project), events: talk.events }));
    } catch (error) {
      faults.push(`The project can no longer be read: ${error}`);
    }
    return { ...talk, faults };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The first free one of a few fixed names. The path is in the prompts, and a random one would spoil their cache. */
function claimScratch(): string {
  for (let number = 1; ; number++) {
    const folder = join(realpathSync(tmpdir()), `armature-eval-${number}`);
    try {
      mkdirSync(folder, { mode: 0o700 });
      return folder;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

function settingsFor({ model, site }: Setup): object {
  return {
    models: { default: model },
    agent: { mode: 'confirm' },
    policy: { rules: RULES },
    memory: { enabled: false },
    embeddings: { provider: 'none' },
    search: { provider: 'searxng', searxng_url: site, private_hosts: [new URL(site).host] },
    mcp_servers: { tracker: { url: `${site}/mcp`, description: 'Our issue tracker' } },
  };
}

async function converse(
  app: App,
  { say }: Case,
  { site, seconds, signal, onEvent }: Setup,
): Promise<Omit<Attempt, 'faults'> & { timedOut: boolean }> {
  const events: SessionEvent[] = [];
  const provider = new ProviderWatch();
  const session: Session = app.newSession((event) => {
    if ('seq' in event) events.push(event);
    provider.hear(event);
    onEvent?.(event);
  });
  const began = performance.now();
  const timeLimit = AbortSignal.timeout(seconds * 1000);
  const stop = AbortSignal.any([signal, timeLimit, provider.failed]);
  let cancelling: Promise<void> | undefined;
  const cancel = (): void => {
    cancelling = session.cancel();
  };
  stop.addEventListener('abort', cancel);
  try {
    for (const message of say) {
      if (stop.aborted) break;
      let result = await session.send(message.replaceAll('{site}', site));
      while (result.status === 'waiting' && result.approvals[0] && !stop.aborted) {
        const [approval] = result.approvals;
        result = await session.answer(approval.id, answerFor(approval, app.folder, site));
      }
    }
  } finally {
    stop.removeEventListener('abort', cancel);
    await cancelling;
  }
  signal.throwIfAborted();
  provider.failed.throwIfAborted();
  const took = (performance.now() - began) / 1000;
  return { events, totals: session.state.totals, seconds: took, timedOut: timeLimit.aborted };
}
