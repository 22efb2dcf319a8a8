import { isDeepStrictEqual } from 'node:util';
import type { Tool, ToolContext } from '../../runtime/tool.js';
import type { Blueprint } from '../../solidx/blueprint/schema.js';
import { indexModels, loadCatalog } from '../../solidx/metadata/catalog.js';
import { askedOnly, type Request } from '../../solidx/sketch/asked.js';
import { beyondSketch } from '../../solidx/sketch/beyond.js';
import { withoutOutline } from '../../solidx/sketch/outline.js';
import { readSketch } from '../../solidx/sketch/read.js';
import { applyTool } from './apply.js';
import { settledProject } from './project.js';

const REMEDY = 'That takes a blueprint ("armature apply FILE") or a larger model (/model).';

/** solid_apply as a small model gets it. What was made of its sketch is said ahead of the approval. */
export const sketchTool: Tool = {
  ...applyTool,
  async prepare(args, context) {
    const sketch = args as Blueprint;
    const request = requestBehind(context);
    const beyond = request && beyondSketch(request.text, sketch);
    const cannot =
      beyond && `A small model makes only models and fields, and you asked about "${beyond.what}". ${REMEDY}`;
    if (beyond?.only)
      return { preview: { title: 'Change nothing', risk: 'read' }, data: `Nothing was changed. ${cannot}` };

    const catalog = loadCatalog(await settledProject(context.folder));
    const asked = request && askedOnly(sketch, request, indexModels(catalog));
    const { blueprint, notes } = readSketch({ ...sketch, models: asked?.models ?? sketch.models }, catalog);
    const readings = [...(cannot ? [cannot] : []), ...(asked?.notes ?? []), ...notes];
    return applyTool.prepare({ start: true, ...blueprint, readings }, context);
  },
  execute: async (data, context) =>
    typeof data === 'string' ? { text: data, failed: true } : applyTool.execute(data, context),
};

/** The words to hold the sketch to. There are none for models that the user has edited. */
function requestBehind({ turn, call: { call, run, editedArgs } }: ToolContext): Request | undefined {
  if (editedArgs && !isDeepStrictEqual(Object(editedArgs).models, Object(call.args).models)) return undefined;
  const step = [...turn.state.plans.values()].flat().find((each) => each.run === run);
  const task = step?.prompt ?? step?.task ?? turn.state.text;
  const [brief] = run.messages;
  return {
    text: [task, ...run.objections].join('\n'),
    background: brief?.role === 'user' ? withoutOutline(brief.text.replace(task, '')) : '',
  };
}
