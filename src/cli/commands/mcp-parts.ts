import type { App } from '../../app/app.js';
import { ServerDatabase } from '../../server/database.js';
import { noProject } from '../../server/mcp/service.js';
import { projectAt } from '../../solidx/project.js';
import { type CommonOptions, withApp } from '../options.js';
import { teller, tellOfIgnoredVariables } from './tell.js';

interface Parts {
  app: App;
  database: ServerDatabase;
  tell(message: string): void;
}

/** What both MCP commands stand on. With no project they still start, so that the client can show why calls fail. */
export function withMcpParts<T>(options: CommonOptions, use: (parts: Parts) => Promise<T>): Promise<T> {
  return withApp({ ...options, frontEnd: 'MCP', guided: true }, async (app) => {
    const database = new ServerDatabase(app.folder, app.loaded.env);
    const tell = teller(app, options);
    tellOfIgnoredVariables(app, tell);
    if (!projectAt(app.folder)) tell(noProject(app.folder));
    try {
      return await use({ app, database, tell });
    } finally {
      await database.close();
    }
  });
}
