import { drawSchema } from '../../solidx/diagram/draw.js';
import { schemaOf } from '../../solidx/diagram/graph.js';
import { toMermaid } from '../../solidx/diagram/mermaid.js';
import { loadCatalog } from '../../solidx/metadata/catalog.js';
import { requireProject } from '../../solidx/project.js';
import { settleChanges } from '../../tools/solidx/project.js';
import { EXIT, type ExitStatus } from '../exit.js';
import type { CommonOptions } from '../options.js';
import { outputWidth } from '../output.js';

export async function schemaCommand(
  subject: string | undefined,
  { json, mermaid }: CommonOptions & { mermaid?: boolean },
): Promise<ExitStatus> {
  const project = requireProject(process.cwd());
  await settleChanges(project.root);
  const schema = schemaOf(loadCatalog(project), subject);
  if (json) console.log(JSON.stringify(schema));
  else if (mermaid) console.log(toMermaid(schema));
  else console.log(drawSchema(schema, outputWidth()).join('\n'));
  return EXIT.done;
}
