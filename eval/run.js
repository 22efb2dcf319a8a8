// Node 20 cannot run TypeScript, so the harness is bundled first, with the sources as they are now.
import { join } from 'node:path';
import { build } from 'esbuild';

await build({
  entryPoints: [join(import.meta.dirname, 'main.ts')],
  outdir: join(import.meta.dirname, '.build'),
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  loader: { '.py': 'text' },
  logLevel: 'warning',
});
await import('./.build/main.js');
