import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { replaceFile } from '../../config/replace-file.js';
import type { TypeScript } from './syntax.js';

const VENDORED_TYPESCRIPT = '@schematics/angular/third_party/github.com/Microsoft/TypeScript/lib/typescript';

export interface Builder {
  dir: string;
  /** Resolves as the builder itself does. */
  require: NodeJS.Require;
  ts: TypeScript;
  saveCodeCache(): void;
}

type Load = (request: string, parent: { filename?: string } | undefined, isMain: boolean) => unknown;

/** Loads the builder without the parts that it never runs. Only for a thread of its own: it hooks `require`. */
export function loadBuilder(dir: string, cacheDir: string): Builder {
  const require = createRequire(join(dir, 'package.json'));
  const typescript = loadWithCodeCache(require.resolve(VENDORED_TYPESCRIPT), cacheDir);
  const loader = Module as unknown as { _load: Load };
  const load = loader._load;

  // The builder uses one or two exports of these big packages, each of which has a file of its own.
  const shortcuts: Record<string, Record<string, string>> = {
    '@nestjs/schematics': { MetadataManager: 'dist/utils/metadata.manager' },
    'class-validator': { isInt: 'cjs/decorator/typechecker/IsInt', isEmail: 'cjs/decorator/string/IsEmail' },
  };
  loader._load = (request, parent, isMain) => {
    // One parser serves both; it also spares us a project whose own TypeScript has no JavaScript API.
    if (request === 'typescript' || request.endsWith('/TypeScript/lib/typescript')) return typescript.exports;
    const files = Object.hasOwn(shortcuts, request) ? shortcuts[request] : undefined;
    if (!files) return load(request, parent, isMain);
    const exportOf = (name: string): unknown => {
      try {
        return (load(`${request}/${files[name]}`, parent, false) as Record<string, unknown>)[name];
      } catch {
        return (load(request, parent, false) as Record<string, unknown>)[name];
      }
    };
    return new Proxy({}, { get: (_target, name: string) => exportOf(name) });
  };
  return { dir, require, ts: typescript.exports as TypeScript, saveCodeCache: typescript.save };
}

function loadWithCodeCache(file: string, cacheDir: string): { exports: unknown; save(): void } {
  const { size, mtimeMs } = statSync(file);
  const key = createHash('sha256')
    .update([file, size, mtimeMs, process.version, process.arch].join())
    .digest('hex');
  const cacheFile = join(cacheDir, `typescript-${key.slice(0, 16)}.v8`);
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const script = new Script(Module.wrap(readFileSync(file, 'utf8')), { filename: file, cachedData });
  const module = { exports: {} };
  script.runInThisContext()(module.exports, createRequire(file), module, file, dirname(file));

  let isSaved = cachedData !== undefined && !script.cachedDataRejected;
  // Saved after the first job, when the functions that a job needs have been compiled.
  const save = (): void => {
    if (isSaved) return;
    isSaved = true;
    try {
      mkdirSync(cacheDir, { recursive: true, mode: 0o700 });
      replaceFile(cacheFile, script.createCachedData());
    } catch {
      // A home that cannot be written only costs time.
    }
  };
  return { exports: module.exports, save };
}
