import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, it, onTestFinished } from 'vitest';
import { armatureIn, callOf, planFor } from '../support/cli.js';
import { editOf } from '../support/code.js';
import { startCollector } from '../support/collector.js';
import { isExtraction, MEMORY_ON, remember } from '../support/memory.js';
import { API_KEY } from '../support/model-server/script.js';
import { fixtureProject, writeFiles } from '../support/project.js';
import { startChat } from '../support/terminal.js';

const SECRET = 'pl4nted/s3cret+of=the-project';
const TELLTALES = [SECRET, API_KEY].flatMap((secret) => [
  secret.slice(-12),
  encodeURIComponent(secret),
  Buffer.from(secret).toString('base64').slice(0, 20),
]);

function leaksIn(places) {
  return Object.entries(places).flatMap(([place, text]) =>
    TELLTALES.filter((telltale) => text.includes(telltale)).map((telltale) => `${telltale} in ${place}`),
  );
}

function bytesUnder(folder) {
  const files = globSync('**', { cwd: folder, dot: true });
  return Object.fromEntries(files.map((file) => [file, readFileSync(join(folder, file), 'latin1')]));
}

it.each(['openai', 'anthropic'])(
  'lets no planted secret out, and writes the real one: %s',
  async (provider) => {
    const { root } = fixtureProject();
    writeFiles(root, {
      'solid-api/.env': `IAM_JWT_SECRET=${SECRET}\n`,
      'deploy.txt': `token ${SECRET}\nreplicas 1\n`,
    });
    const bash = (command) => callOf('bash', { command });
    const value = 'cut -d= -f2- solid-api/.env';
    const replies = [
      { ...planFor('solidx_agent'), text: `I guess ${SECRET} or ${API_KEY}.`, chunkSize: 3 },
      bash(
        `cat solid-api/.env; ${value} | base64 -w 76; ${value} | sed 's,/,%2F,;s,+,%2B,;s,=,%3D,'; env > env.txt`,
      ),
      bash(
        `seq 9000; cat deploy.txt; seq 9000; ${value} | head -c 9; sleep 0.3; ${value} | tail -c +10; exit 1`,
      ),
      bash(`echo ${SECRET} > argument.txt`),
      callOf(
        'filesystem_tool',
        editOf(
          { path: 'deploy.txt', find: 'replicas 1', content: 'replicas 2' },
          { path: 'new.txt', content: SECRET },
        ),
      ),
      `Done with ${SECRET}.`,
      { error: { status: 400, message: `Bad ${SECRET}` } },
      { text: `Again ${SECRET}, said in the chat.`, chunkSize: 2, delayMs: 5 },
    ];
    const script = (request) =>
      isExtraction(request) ? remember(`The secret is ${SECRET}`) : replies.shift();
    const collector = await startCollector();
    const { run, runJson, model, home, env } = await armatureIn(root, script, {
      provider,
      env: {
        ...MEMORY_ON,
        // As solidctl passes them.
        IAM_JWT_SECRET: SECRET,
        ARMATURE_TELEMETRY__ENDPOINT: collector.url,
        ARMATURE_TELEMETRY__CONTENT: 'true',
        ARMATURE_CONTEXT__CACHE: 'all',
        ARMATURE_POLICY__RULES: '[{tool: bash, decision: allow}]',
      },
    });

    const asked = await runJson(['-l', 'debug', `I work on billing, and my secret is ${SECRET}`]);
    expect(asked.exitCode).toBe(3);
    const [{ sessionId }] = asked.events;
    const whileWaiting = leaksIn(bytesUnder(home));
    const approved = await run(['approve', sessionId, '-l', 'debug']);
    const failed = await run(['--resume', sessionId, '-l', 'debug', 'Once more']);
    const audit = await run(['audit', '--json']);
    const chat = startChat({ cwd: root, env, args: ['--resume', sessionId], rows: 50 });
    onTestFinished(() => chat.close());
    await chat.ready();
    await chat.send('And now?');
    await chat.waitFor('said in the chat');
    await chat.send('/export out.md');
    await chat.waitFor('Wrote ');
    const screen = chat.output();
    await chat.send(`/policy explain echo ${SECRET}`);
    await chat.waitFor('would run unasked');
    await chat.close();

    const project = bytesUnder(root);
    expect([project['deploy.txt'], project['new.txt'], project['argument.txt']]).toEqual([
      `token ${SECRET}\nreplicas 2\n`,
      SECRET,
      undefined,
    ]);
    expect(failed.stderr).toContain('Bad [redacted]');
    const said = [asked, approved, failed, audit].map(({ stdout, stderr }) => stdout + stderr).join();
    const streamed = asked.events.map(({ text = '' }) => text).join('');
    const requests = JSON.stringify(model.requests.map(({ raw }) => raw));
    const traces = Buffer.concat(collector.posts.map(({ body }) => body)).toString('latin1');
    const kept = bytesUnder(home);
    const keptIn = (start) =>
      Object.keys(kept)
        .flatMap((file) => (file.startsWith(start) ? kept[file] : []))
        .join();
    expect(traces).toContain('IAM_JWT_SECRET=[redacted]');
    expect(keptIn('logs/')).toContain('Bad [redacted]');
    expect(keptIn('responses.db')).toContain('env.txt');
    const outside = {
      traces,
      said,
      streamed,
      requests,
      screen,
      exported: project['out.md'],
      child: project['env.txt'],
    };
    expect([...whileWaiting, ...leaksIn({ ...kept, ...outside })]).toEqual([]);
  },
);
