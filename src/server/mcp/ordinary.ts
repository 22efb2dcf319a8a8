import { isEmpty, omit } from 'lodash-es';
import { applicationSchema } from '../../solidx/blueprint/schema.js';
import type { Call } from './views.js';

const TOOLS = ['get_metadata', 'load_skill', 'solid_check'];
const SECTIONS = ['module', 'label', 'description', 'models', 'views', 'menus', 'filters', 'lists'];

/** What any key may do unasked: nothing that runs code, says who may do what, or takes back another's change. */
export async function isOrdinary({ name, args }: Call): Promise<boolean> {
  if (name !== 'solid_apply') return TOOLS.includes(name);
  const { withMore } = await import('../../solidx/blueprint/more.js');
  try {
    const { start, more, ...stated } = applicationSchema.parse(omit(args, 'dryRun'));
    const blueprint = more?.trim() ? withMore(stated, more) : stated;
    const opensTable = blueprint.models?.some(({ existingTable, parent }) => existingTable || parent);
    return !start && !opensTable && Object.values(omit(blueprint, SECTIONS)).every(isEmpty);
  } catch {
    // The tool itself says what is wrong with it.
    return false;
  }
}
