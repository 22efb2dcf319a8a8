import { join } from 'node:path';
import { InputError, messageOf } from '../../runtime/errors.js';
import { readExact } from '../changeset/files.js';
import type { FileChange } from '../changeset/types.js';
import { className } from '../metadata/naming.js';
import { isMedia } from '../metadata/types.js';
import { FieldWriter } from './field-writer.js';
import { type Job, type ModelJob, type ModuleJob, modelFiles, moduleFile } from './job.js';
import { removeModelCode, withoutOldNames, withoutUnusedImports } from './removals.js';
import type { Files, Schematics } from './schematics.js';
import { modelShape, Shapes } from './shapes.js';
import { SourceFile } from './source-file.js';
import type { TypeScript } from './syntax.js';
import { protectExistingTable } from './workarounds.js';

interface Context {
  ts: TypeScript;
  schematics: Schematics;
  shapes: Shapes;
  fields: FieldWriter;
  module: ModuleJob;
  emptyModule: Files;
  /** The text of each file that was made or edited. */
  output: Files;
  onDisk(path: string): string | null;
}

/**
 * The builder parses and reprints a whole file for every field, which is quadratic and reformats hand-written code.
 * So it gets one field or one model at a time, in an otherwise empty class, and what it writes is grafted on.
 */
export async function generate(
  ts: TypeScript,
  schematics: Schematics,
  job: Job,
  onStep: (message: string) => Promise<void>,
): Promise<FileChange[]> {
  const shapes = new Shapes();
  const fields = new FieldWriter(ts, schematics, shapes);
  const output: Files = new Map();
  const read = new Map<string, string | null>();
  const stored = (path: string): string | null => {
    if (!read.has(path)) read.set(path, readExact(join(job.apiDir, path)));
    return read.get(path) ?? null;
  };
  const changed = new Map(Object.entries(job.moved));
  const onDisk = (path: string): string | null =>
    changed.has(path) ? (changed.get(path) ?? null) : stored(path);

  for (const module of job.modules) {
    const emptyModule = await schematics.addModule(module.name);
    if (module.removedModels.length > 0) {
      const removal = await removeModelCode({ ts, schematics, module, emptyModule, read: onDisk });
      for (const [file, text] of removal) changed.set(file, text);
    }
    await generateModule({ ts, schematics, shapes, fields, module, emptyModule, output, onDisk }, onStep);
  }

  return [...new Map([...changed, ...output])]
    .map(([path, after]) => ({ path: `solid-api/${path}`, before: stored(path), after }))
    .filter(({ before, after }) => before !== after);
}

async function generateModule(context: Context, onStep: (message: string) => Promise<void>): Promise<void> {
  const { ts, schematics, shapes, module, emptyModule, output, onDisk } = context;
  const path = moduleFile(module.name);
  const parse = (text = ''): SourceFile => new SourceFile(ts, path, text, `${className(module.name)}Module`);
  let nestModule = onDisk(path) === null ? parse(emptyModule.get(path)) : undefined;
  for (const work of module.models) {
    await onStep(`Generating the code of ${work.model.singularName}`);
    const { entity } = modelFiles(module.name, work.model.singularName);
    if (onDisk(entity) === null) {
      const files = new Map(
        await shapes.codeFor(work.model, modelShape(module, work.model), async (model) => [
          ...(await schematics.refreshModel(module, model, [], emptyModule)),
        ]),
      );
      files.set(entity, protectExistingTable(work.model, files.get(entity) ?? ''));
      for (const [file, text] of files) if (onDisk(file) === null) output.set(file, text);
      nestModule ??= parse(onDisk(path) ?? '');
      nestModule.register(parse(files.get(path)));
    }
    await generateFields(context, work);
  }
  if (nestModule) output.set(path, nestModule.print());
}

async function generateFields(context: Context, work: ModelJob): Promise<void> {
  const { model, fields, retyped, leaving } = work;
  const { ts, module, output, onDisk } = context;
  const { entity, createDto, updateDto } = modelFiles(module.name, model.singularName);
  const name = className(model.singularName);
  const classes = { [entity]: name, [createDto]: `Create${name}Dto`, [updateDto]: `Update${name}Dto` };
  const sources = new Map(
    Object.entries(classes).map(([path, className]) => {
      const text = output.get(path) ?? onDisk(path);
      if (text === null) throw new InputError(`solid-api/${path} is missing. Restore it and try again.`);
      return [path, new SourceFile(ts, path, withoutOldNames(ts, path, text, className, work), className)];
    }),
  );

  for (const field of fields.filter((each) => !isMedia(each))) {
    await context.fields
      .graft(module, model, field, sources, retyped.includes(field))
      .catch((error: unknown) => {
        throw new Error(`${model.singularName}.${field.name}: ${messageOf(error)}`);
      });
  }
  for (const [path, source] of sources) {
    const text = source.print();
    const before = onDisk(path);
    const mayImportLess = before !== null && leaving.length > 0;
    output.set(path, mayImportLess ? withoutUnusedImports(ts, path, text, source.className, before) : text);
  }
}
