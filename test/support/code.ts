import { createRequire } from 'node:module';
import { filesystemTool } from '../../src/tools/filesystem/tool.js';
import { writeFiles } from './project.js';

const COMPILER = createRequire(import.meta.url).resolve(
  '@schematics/angular/third_party/github.com/Microsoft/TypeScript/lib/typescript',
);

/** Gives a package the real TypeScript 5 that the code-builder carries. That copy has no `lib.d.ts`. */
export function installTypeScript(folder: string, config = {}) {
  writeFiles(folder, {
    'node_modules/typescript/package.json': '{ "version": "5.0.0" }',
    'node_modules/typescript/index.js': `module.exports = require(${JSON.stringify(COMPILER)});`,
    'tsconfig.json': JSON.stringify({
      compilerOptions: { noLib: true, types: [], experimentalDecorators: true, jsx: 'preserve' },
      include: ['src'],
      ...config,
    }),
  });
}

/** The file tool as one run uses it, with each call in a reply of its own. */
export function filesystemIn(folder: string, { rules = [], redact = (text) => text } = {}) {
  const blobs = new Map();
  const journal = {
    state: { folder, rules },
    getBlob: async (key) => blobs.get(key),
    putBlob: async (key, text) => blobs.set(key, text),
  };
  const run = { id: 'run', messages: [] };
  const context = () => ({
    folder,
    signal: new AbortController().signal,
    onStatus() {},
    turn: { journal, runtime: { redact, policy: () => ({ mode: 'confirm', rules: [] }) } },
    call: { call: { id: `c${run.messages.length}`, name: filesystemTool.name }, run },
  });
  const prepare = (args) => {
    run.messages.push({});
    return filesystemTool.prepare(filesystemTool.schema.parse(args), context());
  };
  const execute = ({ data }) => filesystemTool.execute(JSON.parse(JSON.stringify(data)), context());
  const use = async (args) => execute(await prepare(args));
  return { prepare, execute, use, edit: (...edits) => use(editOf(...edits)) };
}

export const editOf = (...edits) => ({ action: 'edit', edits });
