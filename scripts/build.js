import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { licencesOf } from './licences.js';

const root = join(import.meta.dirname, '..');
const SUPERVISOR = 'src/tools/python/python-supervisor.worker.ts';
const workers = globSync('src/**/*.worker.ts', { cwd: root, ignore: SUPERVISOR });

/** Hands the packages that `importers` matches `source` in place of `name`. */
function substitute(name, importers, source) {
  const namespace = `substitute-${name}`;
  return {
    name: namespace,
    setup({ onResolve, onLoad }) {
      onResolve({ filter: new RegExp(`^${name}$`) }, ({ importer }) =>
        importers.test(importer) ? { path: name, namespace } : undefined,
      );
      onLoad({ filter: /./, namespace }, () => ({ contents: source, resolveDir: root }));
    },
  };
}

const INK = /node_modules.(ink|widest-line)\b/;
const MARKED_TERMINAL = /node_modules.marked-terminal\b/;

rmSync(join(root, 'dist'), { recursive: true, force: true });

// For browsers, and built beside the rest.
const studio = build({
  absWorkingDir: root,
  entryPoints: ['main.tsx', 'style.css', 'index.html', 'icon.svg'].map((file) => `src/studio/${file}`),
  outdir: 'dist/studio',
  bundle: true,
  splitting: true,
  format: 'esm',
  minify: true,
  metafile: true,
  loader: { '.html': 'copy', '.svg': 'copy' },
  plugins: [substitute('node:util', /./, "export { default as stripVTControlCharacters } from 'strip-ansi'")],
  logLevel: 'warning',
});

const program = await build({
  absWorkingDir: root,
  entryPoints: [
    { in: 'src/cli/main.ts', out: 'cli' },
    { in: 'src/library/index.ts', out: 'index' },
    ...workers.map((file) => ({ in: file, out: basename(file, '.ts') })),
  ],
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.20',
  minifySyntax: true,
  minifyWhitespace: true,
  metafile: true,
  mainFields: ['module', 'main'],
  loader: { '.py': 'text' },
  external: ['better-sqlite3', 'sqlite-vec', 'node-llama-cpp', 'pg-native', 'react-devtools-core'],
  define: { 'process.env.NODE_ENV': '"production"', 'process.env.DEV': '"false"' },
  // Bundled CommonJS libraries call require() for Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  plugins: [
    // The same widths, without segmenting every rule and mark on every frame.
    substitute('string-width', INK, "export { widthOf as default } from './src/ui/text/width.ts'"),
    // The common grammars of the 190, and no image decoders, which no answer should wait for.
    substitute('emphasize', MARKED_TERMINAL, "export { common as all, createEmphasize } from 'emphasize'"),
    substitute('terminal-image', MARKED_TERMINAL, 'export default undefined'),
    // The SDK's small schema validator in place of Ajv, which would delay the first answer of `armature mcp`.
    substitute(
      '@modelcontextprotocol/server/_shims',
      /./,
      `export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '@modelcontextprotocol/server/validators/cf-worker';
      export { default as process } from 'node:process';`,
    ),
    // On Node 20, pg loads all of fetch to learn that it is not on Cloudflare.
    substitute(
      './stream',
      /node_modules.pg.lib\b/,
      `export const getStream = () => new (require('node:net').Socket)();
      export const getSecureStream = (options) => require('node:tls').connect(options);`,
    ),
    // It requires all of date-fns for these five, which would delay the first line of the log.
    substitute(
      'date-fns',
      /node_modules.pino-roll\b/,
      "export { addDays, addHours, format, isValid, parse } from 'date-fns'",
    ),
  ],
  logLevel: 'warning',
});
chmodSync(join(root, 'dist/cli.js'), 0o755);
const metafiles = [program.metafile, (await studio).metafile];
writeFileSync(join(root, 'dist/THIRD-PARTY-LICENSES.txt'), licencesOf(metafiles, root));

// Built apart, without the banner: loading node:module would cost Deno 60 ms before Python's thread could start.
await build({ absWorkingDir: root, entryPoints: [SUPERVISOR], outdir: 'dist', bundle: true, format: 'esm' });

// ONNX Runtime reads its WebAssembly, and the script that starts it, from files.
for (const file of ['ort-wasm-simd-threaded.mjs', 'ort-wasm-simd-threaded.wasm']) {
  cpSync(fileURLToPath(import.meta.resolve(`onnxruntime-web/${file}`)), join(root, 'dist/onnx', file));
}

// The library's types.
const tsc = fileURLToPath(new URL('bin/tsc', import.meta.resolve('typescript/package.json')));
execFileSync(process.execPath, [tsc, '-p', join(root, 'tsconfig.library.json')], { stdio: ['ignore', 2, 2] });
