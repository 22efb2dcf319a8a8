// The least that a Node program must do for each job, with the libraries that Armature uses.
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const JOBS = {
  async drain(command) {
    let bytes = 0;
    for await (const chunk of spawn('bash', ['-c', command]).stdout) bytes += chunk.length;
    return bytes;
  },
  search(text) {
    return readdirSync('.', { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
      .map(({ name }) => name)
      .join();
  },
  async mcp(tool, ...args) {
    const [{ Client }, { StdioClientTransport }] = await Promise.all([
      import('@modelcontextprotocol/client'),
      import('@modelcontextprotocol/client/stdio'),
    ]);
    const client = new Client({ name: 'bare', version: '1' });
    await client.connect(new StdioClientTransport({ command: process.execPath, args }));
    const { tools } = await client.listTools();
    const { content } = await client.callTool({ name: tool, arguments: { id: 'A-7' } });
    await client.close();
    return `${tools.length} ${content[0].text}`;
  },
  async page(url) {
    const [{ Readability }, { parseHTML }, { default: Turndown }] = await Promise.all([
      import('@mozilla/readability'),
      import('linkedom'),
      import('turndown'),
    ]);
    const { document } = parseHTML(await (await fetch(url)).text());
    return new Turndown().turndown(new Readability(document).parse().content).slice(-100);
  },
  async index(file) {
    const db = new (await import('better-sqlite3')).default('bare.db');
    db.exec("CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'porter')");
    const insert = db.prepare('INSERT INTO words VALUES (?)');
    const lines = readFileSync(file, 'utf8').split('\n');
    return db.transaction(() => lines.map((line) => insert.run(JSON.parse(line).text)).length)();
  },
};

const [job, ...args] = process.argv.slice(2);
console.log(await JOBS[job](...args));
