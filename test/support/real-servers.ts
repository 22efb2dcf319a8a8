import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { vi } from 'vitest';

export const CONTEXT = 2048;

// SmolLM2's own template has no place for tools. These give it one, so that the servers' own tool calling runs.
const OLLAMA_TEMPLATE = `<|im_start|>system
{{ .System }}{{ range .Tools }} {{ .Function }}{{ end }}<|im_end|>
{{ range .Messages }}{{ if ne .Role "system" }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
`;
const JINJA_TEMPLATE = `{% if tools %}<|im_start|>system
{% for tool in tools %}{{ tool | tojson }}{% endfor %}<|im_end|>
{% endif %}{% for m in messages %}<|im_start|>{{ m.role }}
{{ m.content or '' }}{% for call in m.tool_calls or [] %}<tool_call>{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}</tool_call>{% endfor %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}`;

/** CI installs them, and so skips nothing. */
export function lacks(program: string) {
  const folders = process.env.PATH.split(delimiter);
  return !process.env.CI && !folders.some((folder) => existsSync(join(folder, program)));
}

async function freeAddress() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return { port: String(port), url: `http://127.0.0.1:${port}` };
}

async function started(server, health: string) {
  const stop = async () => server.kill() && (await server);
  const isUp = () =>
    fetch(health).then(
      ({ ok }) => ok,
      () => false,
    );
  await vi.waitUntil(isUp, { timeout: 120_000, interval: 200 }).catch(async (error) => {
    await stop();
    throw error;
  });
  return stop;
}

export async function startOllama(file: string, home: string, withTools = false) {
  const { url } = await freeAddress();
  const env = { HOME: home, OLLAMA_MODELS: join(home, 'models'), OLLAMA_HOST: url, OLLAMA_NO_CLOUD: '1' };
  const stop = await started(execa('ollama', ['serve'], { env, reject: false, stdio: 'ignore' }), url);
  writeFileSync(
    join(home, 'Modelfile'),
    `FROM ${file}\n${withTools ? `TEMPLATE """${OLLAMA_TEMPLATE}"""` : ''}`,
  );
  await execa('ollama', ['create', 'smol'], { env, cwd: home });
  return { stop, model: { provider: 'ollama', name: 'smol', base_url: url } };
}

export async function startLlamaServer(file: string, withTools = false) {
  const { port, url } = await freeAddress();
  const args = [
    '-m',
    file,
    '--host',
    '127.0.0.1',
    '--port',
    port,
    '-c',
    String(CONTEXT),
    '-np',
    '1',
    '-t',
    '1',
  ];
  if (withTools) args.push('--chat-template', JINJA_TEMPLATE);
  const stop = await started(
    execa('llama-server', args, { reject: false, stdio: 'ignore' }),
    `${url}/health`,
  );
  return { stop, model: { provider: 'openai', name: 'smol', base_url: `${url}/v1` } };
}
