import { join } from 'node:path';
import { cacheFolder, outputsFolder } from '../../config/paths.js';
import type { Preview } from '../../runtime/preview.js';
import { counted } from '../../runtime/text.js';
import type { Prepared, ToolContext, ToolOutput } from '../../runtime/tool.js';
import { liveOutput } from '../live-output.js';
import { findInputs, readInputs } from './inputs.js';
import { findInstallation, type Installation, NOT_INSTALLED } from './installation.js';
import { saveOutputs } from './outputs.js';
import type { Download, Packages } from './packages/packages.js';
import { report } from './report.js';
import { Interpreters } from './sessions.js';
import type { PythonArgs, PythonContext } from './tool.js';

const FILES_SHOWN = 10;

export interface Call {
  code: string;
  files: string[];
  packages: string[];
  /** Set only when the preview says so. Without it, nothing is fetched. */
  download?: Download | undefined;
}

export async function prepareCall(
  { code, files = [], packages = [] }: PythonArgs,
  folder: string,
  { env }: PythonContext,
): Promise<Prepared<Call>> {
  const installation = installed();
  const inputs = await findInputs(folder, files);
  const names = inputs.map(({ name }) => name);
  const download =
    packages.length > 0 ? await (await packagesFor(installation, env)).needs(packages) : undefined;
  const more = names.length > FILES_SHOWN ? ` and ${counted(names.length - FILES_SHOWN, 'more file')}` : '';
  const copying = names.length > 0 ? [`Copies in ${names.slice(0, FILES_SHOWN).join(', ')}${more}`] : [];
  const plain: Preview = {
    title: 'Run Python',
    risk: 'read',
    summary: copying,
    detail: { kind: 'code', text: code },
    paths: inputs.map(({ path }) => path),
  };
  const preview: Preview = download
    ? {
        ...plain,
        title: `Install ${download.names.join(', ')} and run Python`,
        risk: 'execute',
        summary: [
          `Downloads ${packages.join(', ')}, with dependencies, from ${download.index}`,
          'They run only in the sandbox, and are kept for later sessions',
          ...copying,
        ],
        commands: download.names.map((name) => ['install', name]),
        explicit: true,
      }
    : plain;
  return { preview, data: { code, files: names, packages, download } };
}

export async function executeCall(
  { code, files, packages, download }: Call,
  context: ToolContext,
  { settings, env, services }: PythonContext,
): Promise<ToolOutput> {
  const installation = installed();
  const limits = { seconds: settings.python.timeout, memoryMib: settings.python.memory };
  const wheels =
    packages.length > 0
      ? await (await packagesFor(installation, env)).wheels(packages, download, context)
      : [];
  const job = { code, wheels, files: await readInputs(context.folder, files) };
  const progress = liveOutput(context.onOutput);
  const result = await services
    .use('python', limits.memoryMib, () => new Interpreters())
    .run(job, { installation, limits, cache: cacheIn(env) }, { ...context, onOutput: progress.add })
    .finally(progress.stop);
  const outputs = outputsFolder(context.turn.journal.sessionId, env);
  return report(result, await saveOutputs(outputs, result.files), limits);
}

function installed(): Installation {
  const installation = findInstallation();
  if (!installation) throw new Error(NOT_INSTALLED);
  return installation;
}

function cacheIn(env: NodeJS.ProcessEnv): string {
  return join(cacheFolder(env), 'python');
}

async function packagesFor({ pyodide }: Installation, env: NodeJS.ProcessEnv): Promise<Packages> {
  const { Packages } = await import('./packages/packages.js');
  return new Packages(pyodide, cacheIn(env), env);
}
