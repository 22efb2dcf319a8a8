import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

export const root = join(import.meta.dirname, '../..');

/** Lets test/support work in a bundle, and outside a test. */
const outsideTests = {
  name: 'outside-tests',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^vitest$|^file:/ }, ({ path, namespace }) =>
      namespace === 'vitest' ? { path, external: true } : { path, namespace: 'vitest' },
    );
    onLoad({ filter: /./, namespace: 'vitest' }, () => ({
      contents: `export { expect, vi, beforeAll, afterAll } from 'vitest';
        export { onTestFinished } from ${JSON.stringify(import.meta.resolve('./cleanup.js'))};`,
    }));
    onLoad({ filter: /test.support.*\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll('import.meta.dirname', JSON.stringify(dirname(path))),
      loader: 'ts',
    }));
  },
};

/** The exports of these TypeScript modules, named from the repository's root and without an ending. */
export async function loadSources(modules) {
  const outfile = join(root, `dist/sources-${randomUUID()}.js`);
  await build({
    stdin: { contents: modules.map((path) => `export * from './${path}.js';`).join('\n'), resolveDir: root },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    loader: { '.py': 'text' },
    plugins: [outsideTests],
  });
  return import(pathToFileURL(outfile).href).finally(() => rmSync(outfile));
}
