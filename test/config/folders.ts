import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A scratch Armature home and working folder, holding the given files. */
export function folders(files: Record<string, string | Buffer> = {}) {
  const root = mkdtempSync(join(tmpdir(), 'armature-settings-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const [home, cwd] = [join(root, 'home'), join(root, 'work')];
  for (const folder of [home, join(cwd, '.armature')]) mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(root, name), content);
  return { root, home, cwd, file: join(home, 'settings.yaml') };
}
