import * as z from 'zod';
import { requireProject } from '../../solidx/project.js';
import { projectSchemaSchema } from '../protocol.js';
import { route } from './route.js';

export const schemaRoute = route(
  {
    method: 'get',
    path: '/api/agent/schema',
    summary: "The project's models and relations",
    query: z.object({ subject: z.string().optional().describe('One module or model.') }),
    result: projectSchemaSchema,
  },
  async ({ query }, { app }) => {
    const [{ settleChanges }, { schemaOf }, { toMermaid }, { loadCatalog }] = await Promise.all([
      import('../../tools/solidx/project.js'),
      import('../../solidx/diagram/graph.js'),
      import('../../solidx/diagram/mermaid.js'),
      import('../../solidx/metadata/catalog.js'),
    ]);
    const project = requireProject(app.folder);
    await settleChanges(project.root);
    const schema = schemaOf(loadCatalog(project), query.subject);
    return { ...schema, mermaid: toMermaid(schema) };
  },
);
