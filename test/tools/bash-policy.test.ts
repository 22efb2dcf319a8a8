import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decide, rulesAllowing } from '../../src/runtime/policy.js';
import { bashPreview } from '../../src/tools/bash/tool.js';

const rule = (decision, command) => ({ tool: 'bash', decision, command });
const judge = async (mode, rules, line) =>
  decide({ mode, rules }, { agent: 'solidx_agent', tool: 'bash', preview: await bashPreview(line) }).decision;
const quoted = (line) => `'${line.replaceAll("'", "'\\''")}'`;

/** Each makes a simple command of a simple command. */
const wrapper = fc.constantFrom(
  ...[
    'command',
    'exec -a name',
    'env',
    '/usr/bin/env -i -u HOME A=1',
    'sudo -n -u root --',
    'sudo --user root',
    'nohup',
    'nice -n 5',
    'timeout -k 1 --foreground 5s',
    'xargs -0 -n1',
    'stdbuf -o L',
  ].map((lead) => (command) => `${lead} ${command}`),
);
/** Each makes a line of a line. */
const nesting = fc.constantFrom(
  (line) => `bash -c ${quoted(line)}`,
  (line) => `sudo /bin/sh -euo pipefail -c ${quoted(line)} name`,
  (line) => `eval ${quoted(line)}`,
  (line) => `trap ${quoted(line)} EXIT`,
  (line) => `find . -name x -exec sh -c ${quoted(line)} \\;`,
  (line) => `echo "$( ${line} )"`,
  (line) => `cat <( ${line} )`,
  (line) => `A=$( ${line} )`,
  (line) => `( ${line} ) > /dev/null`,
  (line) => `for a in 1 2; do ${line}; done`,
  (line) => `f() { ${line}; }; f`,
  (line) => `case a in a) ${line};; esac`,
  (line) => `true && ${line} | cat`,
);
const around = (command) =>
  fc
    .tuple(command, fc.array(wrapper, { maxLength: 3 }), fc.array(nesting, { maxLength: 3 }))
    .map(([core, wrappers, nestings]) => [...wrappers, ...nestings].reduce((line, wrap) => wrap(line), core));
const holds = (lines, check) => fc.assert(fc.asyncProperty(lines, check), { seed: 6, numRuns: 400 });
const removals = fc.constantFrom('rm x', '/bin/rm x', '\\rm x', "'r'm x", '"rm" x', "$'\\x72m' x");

it('restricts a command however it is spelled, wrapped and nested', () =>
  holds(around(removals), async (line) => {
    expect(await judge('yolo', [rule('allow'), rule('reject', 'rm')], line)).toBe('reject');
    expect(await judge('yolo', [rule('allow'), rule('interrupt', 'rm')], line)).toBe('interrupt');
  }));

it('lets the same wrappings of another command run', () =>
  holds(around(fc.constant('ls -l x')), async (line) => {
    expect(await judge('yolo', [rule('reject', 'rm')], line)).toBe('allow');
  }));

it('allows a wrapped command neither by a rule for it nor by rules for its wrappers', () => {
  const wrappers =
    'command exec env /usr/bin/env sudo nohup nice timeout xargs stdbuf bash /bin/sh eval trap find';
  return holds(around(fc.constant('git status')), async (line) => {
    const ofWrappers = wrappers.split(' ').map((name) => rule('allow', name));
    expect(await judge('confirm', ofWrappers, line)).toBe('interrupt');
    const own = await judge('confirm', [rule('allow', 'git status')], line);
    expect(own).toBe(line === 'git status' ? 'allow' : 'interrupt');
  });
});

it.each([
  '$CMD x',
  '"$(which rm)" x',
  '/bin/r? x',
  '{rm,x}',
  'eval "$LINE"',
  'sudo $CMD',
  'echo rm x | sh',
  'bash clean.sh',
  '. ./clean.sh',
  "env -S 'rm x'",
  'xargs -I % % x',
  'find . -exec {} x \\;',
  'git $VERB',
  'echo push | xargs git',
  'echo "unclosed',
  `${'echo $('.repeat(300)}ls${')'.repeat(300)}`,
  `${'env '.repeat(5000)}ls`,
])('asks about a line that may hide a rejected command, even in yolo: %#', async (line) => {
  const rules = [rule('allow'), rule('reject', 'rm'), rule('reject', 'git push')];
  expect(await judge('yolo', rules, line)).toBe('interrupt');
  expect(await judge('yolo', [], line)).toBe('allow');
});

it.each([
  ['git -C app push origin', 'reject'],
  ['rm -f -r x', 'reject'],
  ['rm x -fR -r', 'reject'],
  ['find . -exec ls {} + -execdir rm -rf {} +', 'reject'],
  ['cat <<END\n$(git push)\nEND', 'reject'],
  ['rm -f x', 'allow'],
  ['git commit -m push', 'allow'],
  ['git commit -m "$MESSAGE"', 'allow'],
  ['command -v git push', 'allow'],
  ['echo git push; ls *.ts "$HOME"; [ -f x ]', 'allow'],
  ["cat <<'END'\n$(git push)\nEND", 'allow'],
])('reads the options and operands of %j', async (line, decision) => {
  expect(await judge('yolo', [rule('reject', 'git push'), rule('reject', 'rm -rf')], line)).toBe(decision);
});

it.each(['bash build.sh', 'timeout 60 npm test', 'ls *.ts | xargs wc -l'])(
  'does not ask again about %j once it is always allowed',
  async (line) => {
    const rules = [rule('reject', 'rm'), ...rulesAllowing('bash', await bashPreview(line))];
    expect(await judge('confirm', rules, line)).toBe('allow');
  },
);

it('asks about a tool that requires approval in every mode, and offers no rule for it', () => {
  const preview = { title: 'Pay', risk: 'write', requiresApproval: true };
  const policy = { mode: 'yolo', rules: [{ tool: '*', decision: 'allow' }] };
  expect(decide(policy, { agent: 'a', tool: 'pay', preview }).decision).toBe('interrupt');
  expect(rulesAllowing('pay', preview)).toEqual([]);
});
