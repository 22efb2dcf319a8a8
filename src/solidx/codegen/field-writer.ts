import { propertyNames } from '../metadata/naming.js';
import type { Field, Model } from '../metadata/types.js';
import type { ModuleJob } from './job.js';
import type { Files, Schematics } from './schematics.js';
import { fieldShape, type Shapes } from './shapes.js';
import { SourceFile } from './source-file.js';
import type { TypeScript } from './syntax.js';
import { mendImports, mendMember, passesFor } from './workarounds.js';

/** A model's entity and DTOs, by path. */
type Sources = Map<string, SourceFile>;

/** What one field contributes to one class. */
interface Piece {
  imports: [name: string, from: string][];
  decorators: string[];
  members: [name: string, text: string][];
}

/** Has the builder write a field into empty copies of its classes, and grafts the result onto the real ones. */
export class FieldWriter {
  constructor(
    private readonly ts: TypeScript,
    private readonly schematics: Schematics,
    private readonly shapes: Shapes,
  ) {}

  async graft(
    module: ModuleJob,
    model: Model,
    field: Field,
    sources: Sources,
    isRetyped: boolean,
  ): Promise<void> {
    const isNew =
      isRetyped || [...sources.values()].every((source) => ownMembers(source, field).length === 0);
    const shape = isNew ? fieldShape(module, model, field) : undefined;
    const pieces = await this.shapes.codeFor(field, shape, (each) =>
      this.build(module, model, each, sources, isNew),
    );
    [...sources.values()].forEach((source, index) => {
      const { imports, decorators, members } = pieces[index] as Piece;
      source.addImports(mendImports(new Map(imports)));
      source.replaceDecorators(ownDecorators(source, field), decorators);
      for (const [name, text] of members) source.setMember(name, mendMember(field, text));
    });
  }

  private async build(
    module: ModuleJob,
    model: Model,
    field: Field,
    sources: Sources,
    isNew: boolean,
  ): Promise<Piece[]> {
    const excerpts: Files = new Map(
      [...sources].map(([path, source]) => [
        path,
        [
          ...(isNew ? [] : ownDecorators(source, field)),
          `export class ${source.className} {`,
          ...(isNew ? [] : ownMembers(source, field)),
          '}',
        ].join('\n'),
      ]),
    );
    const generated = await this.schematics.refreshModel(module, model, passesFor(field), excerpts);
    return [...sources].map(([path, { className }]) => {
      const result = new SourceFile(this.ts, path, generated.get(path) ?? '', className);
      return {
        imports: [...result.imports()],
        decorators: result.decorators(),
        members: [...result.members()],
      };
    });
  }
}

function ownMembers(source: SourceFile, field: Field): string[] {
  const members = source.members();
  return propertyNames(field).flatMap((name) => members.get(name) ?? []);
}

/** A unique index under soft delete sits on the class: `@Index(["code", "deletedTracker"], …)`. */
export function ownDecorators(source: SourceFile, field: Field): string[] {
  return source
    .decorators()
    .filter((text) => /^@Index\(\[\s*['"](\w+)['"],\s*['"]\w+Tracker/.exec(text)?.[1] === field.name);
}
