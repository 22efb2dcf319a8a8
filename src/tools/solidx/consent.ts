import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { INSTALLED_CODE, isTrusted, trustInstalledCode } from '../../config/trust.js';
import { InputError } from '../../runtime/errors.js';
import type { Consent } from '../../runtime/tool.js';
import { findProject } from '../../solidx/project.js';

/** A database's folder holds its settings, which can name programs to run. */
const PRIVATE_DATABASE = '.armature/postgres';
const RUN_BY_PREVIEWS = [
  ...['', 'solid-api/'].map((folder) => `${folder}node_modules/@solidxai/code-builder`),
  ...['', 'solid-api/', 'solid-ui/'].map((folder) => `${folder}node_modules/typescript`),
  PRIVATE_DATABASE,
];

/** What the project holds that working out a preview may run. */
export function installedCode(root: string): string[] {
  return RUN_BY_PREVIEWS.filter((path) => existsSync(join(root, path)));
}

export function untrustedCode(root: string): string[] {
  return isTrusted(root, INSTALLED_CODE) ? [] : installedCode(root);
}

/** Asked once for a folder, unless `new` made it or `up` has run in it. */
export function consentToProjectCode(folder: string): Consent | undefined {
  const root = findProject(folder, {})?.root;
  const code = root ? untrustedCode(root) : [];
  if (!root || code.length === 0) return undefined;
  const summary = [
    `Working out the change runs what is installed in ${root}:`,
    ...code.map((path) => `  ${path}`),
    'Allow it if you installed this yourself, or trust whoever did. The diff comes next, and this folder will not ask again.',
  ];
  return {
    preview: { title: "Run this project's own tools to prepare the preview", risk: 'execute', summary },
    grant: () => trustInstalledCode(root),
  };
}

/** For a dry run or a recovery, which have nobody to ask. */
export function refuseUntrustedDatabase(root: string): void {
  if (!untrustedCode(root).includes(PRIVATE_DATABASE)) return;
  throw new InputError(
    `That may start the database in ${PRIVATE_DATABASE}, and this folder is not trusted. See "armature trust".`,
  );
}
