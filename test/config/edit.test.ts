// biome-ignore-all lint/suspicious/noTemplateCurlyInString: settings refer to variables this way.
import { execFile } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { ensureSettingsFile, saveSettingsText, updateSettings } from '../../src/config/edit.js';
import { packagePath } from '../../src/config/paths.js';
import { editYaml } from '../../src/config/yaml-edit.js';
import { folders } from './folders.js';

const DEFAULTS = readFileSync(packagePath('settings', 'default.yaml'), 'utf8');
const UNTIDY = `# Mine
models:
    default:
        provider:   openai      # lined up
        api_key: "\${MY_KEY}"
        # name: old-one


agent:
    mode: confirm
    step_limit: 30
policy:
    rules:
    - {tool: bash,
       decision: reject}
ui:
    # mode: inline
x-notes: [a,b]
`;
const read = (file: string) => readFileSync(file, 'utf8');

test.each(['\n', '\r\n', '\r'])('an edit changes one line, with line ends %j', async (end) => {
  const text = UNTIDY.replaceAll('\n', end);
  const { file } = folders({ 'home/settings.yaml': text });
  await updateSettings(file, (document) => document.setIn(['agent', 'mode'], 'human'), { MY_KEY: 'secret' });
  expect(read(file)).toBe(text.replace('mode: confirm', 'mode: human'));
});

test("a new value follows the file's own indentation", () => {
  const edited = editYaml(UNTIDY, (document) => document.setIn(['agent', 'cost_limit'], 1));
  expect(edited).toBe(UNTIDY.replace('step_limit: 30\n', '$&    cost_limit: 1\n'));
});

test('any edits give the values asked for, and keep comments and references', () => {
  const path = fc.constantFrom(
    'models.default.name',
    'models.agents.mcp_agent.name',
    'ui.mode',
    'agent.mode',
    'agent_prompts.mcp_agent',
  );
  const value = fc.oneof(fc.string(), fc.constant('two\n  lines: # here\n'));
  const start = fc.constantFrom(UNTIDY, DEFAULTS, '', '# Only a comment', 'agent: {mode: yolo}');
  const property = fc.property(
    start,
    fc.array(fc.tuple(path, value), { maxLength: 4 }),
    (original, edits) => {
      let text = original;
      for (const [key, wanted] of edits)
        text = editYaml(text, (document) => document.setIn(key.split('.'), wanted));
      for (const [key, wanted] of new Map(edits)) {
        expect(key.split('.').reduce((data, part) => data[part], parse(text))).toBe(wanted);
      }
      for (const kept of original.match(/# .*|"\$\{\w+\}"|x-notes.*| +decision.*/g) ?? [])
        expect(text).toContain(kept);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 150 });
});

test('a save with no change writes nothing', async () => {
  const { file } = folders({ 'home/settings.yaml': UNTIDY });
  const { ino } = statSync(file);
  await updateSettings(file, (document) => document.setIn(['agent', 'mode'], 'confirm'));
  await saveSettingsText(file, UNTIDY, UNTIDY);
  await ensureSettingsFile(file);
  expect(statSync(file).ino).toBe(ino);
});

test('an invalid file is reported with its line, and replaced only by an editor that has read it', async () => {
  const broken = 'agent:\n  mode: sometimes\n';
  const { file } = folders({ 'home/settings.yaml': broken });
  await expect(updateSettings(file, (document) => document.set('agent', {}))).rejects.toThrow(
    'line 2: agent.mode',
  );
  await expect(saveSettingsText(file, DEFAULTS, undefined)).rejects.toThrow('has changed');
  expect(await ensureSettingsFile(file)).toBe(broken);
  await saveSettingsText(file, DEFAULTS, broken);
  expect(read(file)).toBe(DEFAULTS);
});

test('an invalid result is not written', async () => {
  const { file } = folders({ 'home/settings.yaml': UNTIDY });
  await expect(
    updateSettings(file, (document) => document.setIn(['agent', 'step_limit'], 0)),
  ).rejects.toThrow('above 0');
  await expect(saveSettingsText(file, 'agent: [', UNTIDY)).rejects.toThrow('not valid YAML');
  expect(read(file)).toBe(UNTIDY);
});

test('a new file holds the defaults, for its owner alone', async () => {
  const file = join(folders().root, 'new', 'settings.yaml');
  await ensureSettingsFile(file);
  expect(read(file)).toBe(DEFAULTS);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('a linked file stays linked', async () => {
  const { root, file } = folders({ 'dotfiles.yaml': 'agent: { mode: confirm }\n' });
  symlinkSync(join(root, 'dotfiles.yaml'), file);
  await updateSettings(file, (document) => document.setIn(['agent', 'mode'], 'human'));
  expect(lstatSync(file).isSymbolicLink()).toBe(true);
  expect(read(join(root, 'dotfiles.yaml'))).toBe('agent: { mode: human }\n');
});

test('ten processes write at once, the file always parses, and no update is lost', async () => {
  const { root, home, file } = folders({
    'home/settings.yaml': DEFAULTS,
    'package.json': '{"name":"armature","exports":{"./package.json":"./package.json"}}',
  });
  symlinkSync(packagePath('prompts'), join(root, 'prompts'));
  const writer = join(root, 'writer.mjs');
  // On a busy machine a writer may wait longer than it is willing to. It then does as the refusal says.
  const contents = `import { updateSettings } from './src/config/edit.js';
    const [file, id] = process.argv.slice(2);
    const save = (n) => updateSettings(file, (doc) => doc.setIn(['tools', id + n], n))
      .catch((error) => (error.message.endsWith('Try again.') ? save(n) : Promise.reject(error)));
    for (let n = 0; n < 3; n++) await save(n);`;
  await build({
    stdin: { contents, resolveDir: packagePath() },
    outfile: writer,
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: { js: "import{createRequire as r}from'node:module';const require=r(import.meta.url);" },
  });
  const seen = new Set<string>();
  const reader = setInterval(() => seen.add(read(file)), 2);
  onTestFinished(() => clearInterval(reader));
  await Promise.all([...'abcdefghij'].map((id) => promisify(execFile)(process.execPath, [writer, file, id])));
  clearInterval(reader);

  for (const text of seen) expect(parse(text).ui.mouse).toBe(true);
  expect(Object.keys(parse(read(file)).tools)).toHaveLength(30);
  expect(readdirSync(home)).toEqual(['settings.yaml']);
}, 600_000);
