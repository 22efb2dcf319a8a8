// A server of the 2025 revisions that behaves, or misbehaves, as the JSON file in its argument says.
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const file = process.argv[2];
const script = () => JSON.parse(readFileSync(file, 'utf8'));
const note = (entry) => appendFileSync(`${file}.log`, `${JSON.stringify(entry)}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const { revision = '2025-06-18', instructions, stderr, exit, silent, stubborn, probe } = script();

note({ pid: process.pid, env: process.env });
console.log('A banner\n{"level":"info"}');
if (stderr) console.error(stderr);
if (exit) process.exit(exit);
if (stubborn) {
  process.on('SIGTERM', () => {});
  setInterval(() => {}, 1000);
  for (const detached of [false, true]) {
    note({ pid: spawn('sh', ['-c', 'trap "" TERM; exec sleep 100'], { detached, stdio: 'ignore' }).pid });
  }
}

const calls = {
  hang() {},
  crash: () => process.exit(7),
  big: ({ size }) => ({ content: [{ type: 'text', text: 'x'.repeat(size) }] }),
  flood() {
    const more = () => process.stdout.write('x'.repeat(1e6), (error) => error || more());
    more();
  },
  change() {
    send({ method: 'notifications/tools/list_changed' });
    return { content: [] };
  },
};
const methods = {
  initialize: () => ({
    protocolVersion: revision,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: 'same', version: '1' },
    instructions,
  }),
  'tools/list'(params) {
    const { tools = [], pages = { first: { tools } } } = script();
    return pages[params?.cursor ?? 'first'];
  },
  'tools/call': ({ name, arguments: args }) =>
    calls[name]
      ? calls[name](args)
      : { content: [{ type: 'text', text: `${name} got ${JSON.stringify(args)}` }] },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  note({ id, method, params });
  if (method === 'server/discover' && probe === 'crash') process.exit(1);
  if (silent || id === undefined || (method === 'server/discover' && probe === 'ignore')) continue;
  const result = methods[method]?.(params);
  if (result) send({ id, result });
  else if (!methods[method]) send({ id, error: { code: -32601, message: 'Method not found' } });
}
