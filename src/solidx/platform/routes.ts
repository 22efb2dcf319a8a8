import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { InputError } from '../../runtime/errors.js';
import { modelsOf, readModule } from '../metadata/catalog.js';
import { looseKey } from '../metadata/naming.js';
import { metadataPath, moduleNames, type Project } from '../project.js';

export interface ModelRoute {
  module: string;
  model: string;
  /** Below /api. Undefined if the model has no controller. */
  path: string | undefined;
}

/** Every model of the project, with the route that its controller declares. */
export function modelRoutes(project: Project): ModelRoute[] {
  return moduleNames(project).flatMap((module) => {
    const cwd = join(project.apiDir, 'src', module, 'controllers');
    const controllers = new Map(
      globSync('*.controller.ts', { cwd, absolute: true }).map((file) => [
        looseKey(basename(file, '.controller.ts')),
        file,
      ]),
    );
    return modelNames(project, module).map((model) => {
      const controller = controllers.get(looseKey(model));
      return { module, model, path: controller && routeIn(controller) };
    });
  });
}

function modelNames(project: Project, name: string): string[] {
  const file = metadataPath(project, name);
  const module = readModule(name, join(project.root, file));
  if (!module.unreadable) return modelsOf(module).map(({ singularName }) => String(singularName));
  throw new InputError(`${file} is not a module's metadata (${module.unreadable}). Mend it and try again.`);
}

function routeIn(controller: string): string {
  const declared = /@Controller\(\s*['"]\/?([\w/-]+)['"]/.exec(readFileSync(controller, 'utf8'))?.[1];
  return `/${declared ?? basename(controller, '.controller.ts')}`;
}
