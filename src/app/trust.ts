import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseDotenv } from '../config/dotenv.js';
import { armatureHome } from '../config/paths.js';
import { PROJECT_SETTINGS, PROJECT_WORKFLOWS, parseProjectSettings } from '../config/project.js';
import { isSecretName } from '../config/secrets.js';
import { digestAt, digestOf, grantTrust, INSTALLED_CODE, revokeTrust, trustedIn } from '../config/trust.js';
import { InputError } from '../runtime/errors.js';
import type { Session } from '../runtime/session.js';
import { counted, REDACTED } from '../runtime/text.js';
import { projectAt } from '../solidx/project.js';
import { filesUnder, instructionFiles, skillFiles } from '../tools/skills/files.js';
import { installedCode } from '../tools/solidx/consent.js';
import type { App } from './app.js';

const NAMED_IN_A_LINE = 4;
const ASSIGNMENT = /(?<![\w-])([\w-]+)(["']?[ \t]*[:=][ \t]*["']?(?:Bearer )?)([^\s"',}$]+)/g;
const POWERS = {
  settings: 'can change rules, models and servers, and start programs',
  variables: 'can change keys, servers and any setting',
  workflow: 'gives agents tasks when you run it',
  instructions: 'is followed by the agents',
  skill: 'is followed by the agents',
  code: 'runs when a change is previewed',
};

/** One thing in a project that counts only once it is trusted. */
export interface Trustable {
  kind: keyof typeof POWERS;
  /** As the user is shown it. */
  name: string;
  status: 'trusted' | 'untrusted' | 'changed';
  root: string;
  path: string;
  digest: string;
}

interface Scope {
  session?: Session;
  /** False leaves out what only guides a model, which takes a walk of the whole project to find. */
  guidance?: boolean;
}

export function trustables(app: App, { session, guidance = true }: Scope = {}): Trustable[] {
  const { env, folderEnv, file, root } = app.governing(session);
  const at = (kind: Trustable['kind'], folder: string, paths: string[]): Trustable[] => {
    const known = paths.length > 0 ? trustedIn(folder, env) : {};
    return paths.flatMap((path) => {
      const digest = digestAt(folder, path);
      if (digest === undefined) return [];
      const status = known[path] === digest ? 'trusted' : known[path] ? 'changed' : 'untrusted';
      const name = kind === 'code' ? 'installed tools' : relative(root, join(folder, path));
      return [{ kind, name, status, root: folder, path, digest }];
    });
  };
  // In the user's home folder, these are the user's own.
  const isHome = join(root, '.armature') === armatureHome(env);
  const isProject = projectAt(root) !== undefined;
  return [
    ...at('settings', root, isHome || join(root, PROJECT_SETTINGS) === file ? [] : [PROJECT_SETTINGS]),
    ...at('variables', folderEnv.folder, folderEnv.names.length > 0 ? ['.env'] : []),
    ...at('workflow', root, isHome ? [] : filesUnder(root, PROJECT_WORKFLOWS)),
    ...at('instructions', root, isProject && guidance ? instructionFiles(root) : []),
    ...at('skill', root, isProject && guidance ? skillFiles(root) : []),
    ...at('code', root, isProject && installedCode(root).length > 0 ? [INSTALLED_CODE] : []),
  ];
}

export function notTrusted(items: Trustable[]): Trustable[] {
  return items.filter(({ status }) => status !== 'trusted');
}

/** One line about what is being ignored, if anything is. Installed tools ask for themselves, when they are needed. */
export function untrustedNotice(app: App, command: string, scope: Scope = {}): string | undefined {
  const { folderEnv } = app.governing(scope.session);
  const lacksVariables = folderEnv.names.length > folderEnv.forServers.length;
  const ignored = notTrusted(trustables(app, scope)).filter(
    ({ kind }) => kind !== 'code' && (kind !== 'variables' || lacksVariables),
  );
  if (ignored.length === 0) return undefined;
  const names = ignored
    .slice(0, NAMED_IN_A_LINE)
    .map(({ name, status }) => (status === 'changed' ? `${name} (changed)` : name));
  const more = ignored.length - names.length;
  const list = [...names, ...(more > 0 ? [counted(more, 'more file')] : [])].join(', ');
  return `Ignored until you trust this project: ${list}. Review with ${command}.`;
}

export function headingOf({ name, status, kind }: Trustable): string {
  return `${name} (${status === 'changed' ? 'changed since you trusted it' : status}): ${POWERS[kind]}`;
}

/** What the user reads before trusting it, without its secrets. */
export function contentOf(app: App, item: Trustable, session?: Session): string {
  if (item.kind === 'code') return installedCode(item.root).join('\n');
  const bytes = bytesOf(item);
  if (!isUtf8(bytes)) return `[${counted(bytes.length, 'byte')} that are not text]`;
  let text = new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
  if (item.kind === 'variables') {
    const values = parseDotenv(text);
    text = app
      .governing(session)
      .folderEnv.names.map((name) => `${name}=${values[name]}`)
      .join('\n');
  }
  if (item.kind === 'variables' || item.kind === 'settings') {
    text = text.replace(ASSIGNMENT, (whole, name, between) =>
      isSecretName(name) ? name + between + REDACTED : whole,
    );
  }
  return app.redact(text, item.root).trimEnd();
}

/** Trusts the content that was listed, and so nothing that has been edited since. */
export function trust(app: App, items: Trustable[]): void {
  const { env } = app.loaded;
  const settings = items.find(({ kind }) => kind === 'settings');
  if (settings) {
    const variables = items.find(({ kind }) => kind === 'variables');
    const offered = variables ? parseDotenv(bytesOf(variables).toString()) : {};
    parseProjectSettings(settings.root, new TextDecoder().decode(bytesOf(settings)), { ...offered, ...env });
  }
  for (const root of new Set(items.map((item) => item.root))) {
    const digests = items.filter((item) => item.root === root).map(({ path, digest }) => [path, digest]);
    grantTrust(root, Object.fromEntries(digests), env);
  }
  app.reloadSettings();
}

export function distrust(app: App, session?: Session): void {
  const { root, folderEnv, env } = app.governing(session);
  for (const folder of [root, folderEnv.folder]) revokeTrust(folder, env);
  app.reloadSettings();
}

function bytesOf({ root, path, digest, name }: Trustable): Buffer {
  const bytes = readFileSync(join(root, path));
  if (digestOf(bytes) === digest) return bytes;
  throw new InputError(`${name} has just changed. Review it again.`);
}
