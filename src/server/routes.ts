import type { Hono } from 'hono';
import manifest from '../../package.json' with { type: 'json' };
import type { Caller } from './callers.js';
import { guardedApp, limitBody } from './http/app.js';
import { openApiDocument } from './rest/openapi.js';
import { schemaRoute } from './rest/project.js';
import { sessionRoutes } from './rest/sessions.js';
import { turnRoutes } from './rest/turns.js';
import type { Services } from './services.js';
import { socketRoute } from './socket/route.js';
import { studioRoutes } from './studio.js';

declare module 'hono' {
  interface ContextVariableMap {
    caller: Caller;
  }
}

const ROUTES = [...turnRoutes, ...sessionRoutes, schemaRoute];

export function createRoutes(services: Services, host: string): Hono {
  const { app, callers, onFault } = services;
  const web = guardedApp({ ...app.settings.server, host }, onFault);
  web.get('/health', (c) => c.json({ status: 'ok', service: 'solidx-ai-agent', version: manifest.version }));
  web.route('/', studioRoutes());
  web.all('/mcp', services.mcp.handle);
  web.get('/ws/agent', socketRoute(services));
  // solidx-agent's chat page asks this in order to log in. The guard has let only an allowed page's origin through.
  web.get('/get-auth-api-base', async (c) => {
    if (!c.req.header('origin')) await callers.identify(c);
    return c.text(callers.appAddress ?? '');
  });

  web.use(async (c, next) => {
    c.set('caller', await callers.identify(c));
    return next();
  }, limitBody);
  web.get('/openapi.json', (c) => c.json(openApiDocument(ROUTES)));
  for (const { method, path, respond } of ROUTES)
    web.on(method, path, (c) => respond(c, c.var.caller, services));
  return web;
}
