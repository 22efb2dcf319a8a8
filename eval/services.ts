import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';

const PAGES: Record<string, { title: string; text: string }> = {
  '/releases': {
    title: 'Quillbase releases',
    text: 'Quillbase 7.3 is the newest release. It adds row-level backups, and follows 7.2.',
  },
  '/upgrading': {
    title: 'Upgrading Quillbase',
    text: 'Stop the server and take a backup. Install the new package, run quill reindex, and start the server.',
  },
};

export interface Services {
  /** The address of a small web site, which is also a SearXNG at /search and an MCP server at /mcp. */
  site: string;
  close(): void;
}

export async function startServices(): Promise<Services> {
  const mcp = toNodeHandler(createMcpHandler(tracker));
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '/', site);
    const page = PAGES[pathname];
    if (pathname === '/mcp') {
      void mcp(request, response);
    } else if (pathname === '/search') {
      const results = Object.entries(PAGES)
        .filter(() => /quill/i.test(searchParams.get('q') ?? ''))
        .map(([path, { title, text }]) => ({ title, url: site + path, content: text }));
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ results }));
    } else if (page) {
      response.writeHead(200, { 'content-type': 'text/html' });
      response.end(`<html><head><title>${page.title}</title></head><body><p>${page.text}</p></body></html>`);
    } else {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const site = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { site, close: () => server.close().closeAllConnections() };
}

function tracker(): McpServer {
  const server = new McpServer({ name: 'tracker', version: '1' });
  server.registerTool(
    'get_ticket',
    { description: 'Read a ticket.', inputSchema: z.object({ number: z.number() }) },
    ({ number }) => ({ content: [{ type: 'text', text: `Ticket ${number} is in review: Login is slow.` }] }),
  );
  server.registerTool(
    'create_ticket',
    { description: 'Open a new ticket.', inputSchema: z.object({ title: z.string() }) },
    ({ title }) => ({ content: [{ type: 'text', text: `Opened ticket 57: ${title}` }] }),
  );
  return server;
}
