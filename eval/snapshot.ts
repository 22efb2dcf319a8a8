import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { check, type Finding } from '../src/solidx/check/index.js';
import { openTarget } from '../src/solidx/check/target.js';
import { type Module, modelsOf } from '../src/solidx/metadata/catalog.js';
import { type Entry, entries, type LayoutNode, type Model, type View } from '../src/solidx/metadata/types.js';

/** A project at one moment. */
export class Snapshot {
  readonly files: Record<string, string>;
  readonly modules: Module[];
  readonly models: Model[];
  readonly findings: Finding[];

  constructor(root: string) {
    const paths = globSync('**', { cwd: root, dot: true, ignore: ['**/node_modules', '.armature'] });
    this.files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path), 'utf8')]));
    const target = openTarget(root);
    this.modules = target.modules;
    this.models = this.modules.flatMap(modelsOf);
    this.findings = check(target);
  }

  model(name: string): Model | undefined {
    return this.models.find(({ singularName }) => singularName === name);
  }

  /** The entries of that section in every module. */
  section<T extends Entry = Entry>(name: string): T[] {
    return this.modules.flatMap(({ document }) => entries(document[name] as T[]));
  }

  view(model: string, type: string): View | undefined {
    return this.section<View>('views').find((view) => view.modelUserKey === model && view.type === type);
  }
}

export function nodesIn(layout: LayoutNode | undefined, type: string): LayoutNode[] {
  if (!layout) return [];
  const inner = entries(layout.children).flatMap((child) => nodesIn(child, type));
  return layout.type === type ? [layout, ...inner] : inner;
}

export function fieldsShown(layout: LayoutNode | undefined): string[] {
  return nodesIn(layout, 'field').map(({ attrs }) => attrs?.name ?? '');
}
