import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { packagePath } from '../config/paths.js';

const SELF = ["'self'"];
const NONE = ["'none'"];

const confine = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    connectSrc: SELF,
    // Diagrams are images made in the page, as nothing in an image can run or fetch.
    imgSrc: [...SELF, 'data:'],
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
  },
  xFrameOptions: 'DENY',
  // That is for a TLS proxy in front to decide.
  strictTransportSecurity: false,
});

/** Studio's page and files need no secret: a browser can send none for them, and they hold no data. */
export function studioRoutes(): Hono {
  const root = packagePath('dist');
  return new Hono()
    .on('GET', ['/', '/studio/:file'], confine, (c, next) => {
      c.header('Cache-Control', 'no-cache');
      return next();
    })
    .get('/', serveStatic({ root, path: 'studio/index.html' }))
    .get('/studio/:file{[\\w-]+\\.(?:js|css|svg)}', serveStatic({ root }));
}

/** A browser sends no fragment to any server, so a token there reaches no log. */
export function studioAddress(url: string, token: string | undefined): string {
  return token ? `${url}/#token=${encodeURIComponent(token)}` : `${url}/`;
}
