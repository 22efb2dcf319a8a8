import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cacheFolder } from '../../config/paths.js';
import { findInstallation, NOT_INSTALLED } from '../../tools/python/installation.js';
import { Interpreter } from '../../tools/python/interpreter.js';
import { snapshotPath } from '../../tools/python/snapshot.js';
import { configured } from './check.js';

const SECONDS = 60;
const CODE = 'import platform; print(platform.python_version())';

export const python = configured(({ loaded: { settings, env } }) => [
  {
    name: 'Python',
    essential: false,
    seconds: SECONDS,
    remedy: 'Raise python.memory if you lowered it, or install Armature again.',
    async run(signal) {
      const installation = findInstallation();
      if (!installation) return { status: 'warning', detail: 'Not installed', remedy: NOT_INSTALLED };
      // The first start writes a snapshot, which a check must not leave behind.
      const usual = join(cacheFolder(env), 'python');
      const isPrepared = existsSync(snapshotPath(installation, usual));
      const cache = isPrepared ? usual : await mkdtemp(join(tmpdir(), 'armature-doctor-'));
      const limits = { seconds: SECONDS, memoryMib: settings.python.memory };
      let interpreter: Interpreter | undefined;
      try {
        interpreter = await Interpreter.start({ installation, cache, limits, signal, onStatus(): void {} });
        const { stdout, error } = await interpreter.run(
          { code: CODE, files: [], wheels: [] },
          SECONDS,
          signal,
          () => {},
        );
        if (!stdout) throw new Error(`The sandbox started, but ran nothing. ${error ?? ''}`);
        return { status: 'ok', detail: `${stdout.trim()}, in its sandbox` };
      } finally {
        await interpreter?.close();
        if (!isPrepared) await rm(cache, { recursive: true, force: true });
      }
    },
  },
]);
