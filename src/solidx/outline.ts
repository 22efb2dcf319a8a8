import truncate from 'lodash-es/truncate.js';
import { counted } from '../runtime/text.js';
import { type Catalog, loadCatalog, type Module, modelsOf } from './metadata/catalog.js';
import { describeField, describeRole } from './metadata/describe.js';
import { entries, type Model } from './metadata/types.js';
import type { Project } from './project.js';

const MOST_CHARACTERS = 12_000;
const MORE = 'Shortened: get_metadata has the rest.';

/** The project for a model's context, in the most detail that fits. */
export function outlineProject(project: Project): string {
  const catalog = loadCatalog(project);
  const heading = `SolidX project${project.core.version ? `, core ${project.core.version}` : ''}.`;
  if (catalog.modules.length === 0) return `${heading} It has no modules yet.`;
  return `${heading}\n${outlineCatalog(catalog)}`;
}

export function outlineCatalog({ modules }: Pick<Catalog, 'modules'>): string {
  const full = modules.flatMap((module) => outlineModule(module, describeField, true)).join('\n');
  if (full.length <= MOST_CHARACTERS) return full;
  const brief = modules.flatMap((module) => outlineModule(module, (field) => field.name, false)).join('\n');
  if (brief.length <= MOST_CHARACTERS) return `${brief}\n${MORE}`;

  const share = Math.max(100, Math.floor(MOST_CHARACTERS / modules.length) - 1);
  const names = modules.map((module) => {
    const models = modelsOf(module).map((model) => model.singularName);
    const line = `module ${module.name}, ${counted(models.length, 'model')}: ${models.join(', ')}`;
    // Half a name would be taken for a model's.
    return truncate(line, { length: share, separator: ', ', omission: ', …' });
  });
  return `${names.join('\n').slice(0, MOST_CHARACTERS)}\n${MORE}`;
}

function outlineModule(module: Module, describe: typeof describeField, withGrants: boolean): string[] {
  const modelLine = (model: Model): string => {
    const parent = model.isChild ? ` (extends ${model.parentModelUserKey})` : '';
    return `  ${model.singularName}${parent}: ${entries(model.fields).map(describe).join(', ')}`;
  };
  return [
    `module ${module.name}${module.unreadable ? ` (cannot be edited: ${module.unreadable})` : ''}`,
    ...modelsOf(module).map(modelLine),
    ...entries(module.document.roles).map((role) => `  role ${withGrants ? describeRole(role) : role.name}`),
  ];
}
