import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { armatureIn, CLI, callOf, planFor } from '../support/cli.js';
import { tempFolder } from '../support/temp.js';
import { chatWith, IDLE, numbered } from './support.js';

const CLEARING = /\[[23]J/;

describe('drawing', () => {
  it('streams 500 lines into 24 rows without clearing the screen or scrolling it', async () => {
    const { chat } = await chatWith([{ text: numbered(500), chunkSize: 40, delayMs: 4 }]);
    let overflowed = false;
    chat.emulator.onScroll(() => {
      overflowed = true;
    });
    await chat.send('go');
    const midway = await chat.waitFor(/line \d+/);
    await chat.waitFor('line 500');
    expect(midway).not.toContain('line 500');
    expect(overflowed).toBe(false);
    expect(chat.output()).not.toMatch(CLEARING);
    const addressed = Array.from(chat.output().matchAll(/\[(\d+);\d+H/g), ([, row]) => Number(row));
    expect(Math.max(...addressed)).toBe(24);
  });

  it('looks like a fresh render after a resize to 40 columns and back in mid-stream', async () => {
    const text =
      `${'A sentence with **weight**, long enough to fold in a narrow window. '.repeat(3)}\n\n`.repeat(20);
    const reply = { text: `${text}The end.`, delayMs: 6, usage: { input: 10, output: 10 } };
    const cwd = tempFolder();
    const finished = (screen) => screen.includes('The end.') && screen.includes(IDLE);
    const [{ chat }, { chat: fresh }] = await Promise.all(
      [1, 2].map(() => chatWith([reply], { cwd, cols: 120 })),
    );
    await Promise.all([chat.send('go'), fresh.send('go')]);
    await chat.waitFor('A sentence');
    chat.resize(40, 24);
    await sleep(250);
    chat.resize(120, 24);
    expect(await chat.waitFor(finished)).toBe(await fresh.waitFor(finished));
    expect(chat.emulator.buffer.normal.length).toBe(24);
  });

  it('keeps columns in line around wide, joined and combining characters', async () => {
    const text = '| Name | Mark |\n|-|-|\n| 你好世界 | # |\n| 👩‍👩‍👧 e\u0301 | # |\n| plain | # |';
    const { chat } = await chatWith([text]);
    await chat.send('go');
    const rows = (await chat.waitFor(/plain.*› Describe/s)).split('\n');
    const columns = rows.flatMap((row, index) => {
      const line = chat.emulator.buffer.active.getLine(index);
      return row.endsWith('#')
        ? Array.from({ length: 80 }, (_, at) => line.getCell(at).getChars()).indexOf('#')
        : [];
    });
    expect(columns).toEqual([12, 12, 12]);
  });

  it('stays usable in a tiny window', async () => {
    const { chat } = await chatWith(['| a | b |\n|-|-|\n| one two | three |\n\n> - deep']);
    chat.resize(12, 5);
    await chat.send('go');
    chat.resize(3, 2);
    await sleep(200);
    chat.resize(80, 24);
    await chat.waitFor('deep');
  });

  it('uses no colour under NO_COLOR', async () => {
    const { chat } = await chatWith(['`code`\n\n```ts\nconst a = 1;\n```'], { env: { NO_COLOR: '1' } });
    await chat.send('go');
    expect(await chat.waitFor('const a')).toContain('`code`');
    expect(chat.output()).not.toMatch(/\[(3[0-8]|9\d)m/);
  });
});

describe('control codes', () => {
  const CODES = '\x1b]0;title\x07\x1b[2J\x1b[8m\x9b5A\u202e';

  it('never reach the terminal from a model or a tool', async () => {
    const { chat } = await chatWith(
      [
        planFor('solidx_agent', `task${CODES}`),
        callOf('bash', { command: String.raw`printf 'out\033]0;title\007\033[2J\033[8mput\rmore'` }),
        { text: `before${CODES}after &#27;[8m \`&#27;[8m\` <b>&#27;[8m</b>`, chunkSize: 3 },
      ],
      { args: ['--yes'] },
    );
    await chat.send('go');
    await chat.waitFor(/before.*after.*› Describe/s);
    await chat.press('ctrl+o');
    await chat.waitFor('│ more');
    for (const code of ['\x1b]0', '\x07', '\x1b[2J', '\x1b[8m', '\x9b', '\u202e']) {
      expect(chat.output()).not.toContain(code);
    }
  });

  it('show as escapes in a request for approval', async () => {
    const { chat } = await chatWith([
      planFor('solidx_agent'),
      callOf('bash', { command: "echo 'one\r\x1b[2Ktwo\u202e'" }),
    ]);
    await chat.send('go');
    await chat.waitFor(String.raw`$ echo 'one\r\x1b[2Ktwo\u202e'`);
  });
});

describe('scrolling and copying', () => {
  it('reaches every line by keyboard alone, and finds one by search', async () => {
    const { chat } = await chatWith([numbered(120)]);
    await chat.send('go');
    await chat.waitFor(/line 120.*› Describe/s);
    const seen = new Set();
    for (let before = ''; !before.includes('Armature'); ) {
      before = chat.screen();
      for (const [line] of before.matchAll(/line \d+/g)) seen.add(line);
      await chat.press('pageup');
      await chat.waitFor((screen) => screen !== before || screen.includes('Armature'));
    }
    expect(seen.size).toBe(120);
    await chat.press('escape');
    await chat.waitFor('line 120');
    await chat.press('ctrl+r', 'LINE 42');
    await chat.waitFor('line 42');
    await chat.press('x');
    await chat.waitFor('not found');
  });

  it('scrolls by wheel, copies by dragging, and gives the mouse back', async () => {
    const { chat } = await chatWith([numbered(60)]);
    await chat.send('go');
    await chat.waitFor(/line 60.*› Describe/s);
    await chat.press('\x1b[<64;1;1M');
    const [first] = (await chat.waitFor((screen) => !screen.includes('line 60'))).split('\n');
    await chat.press('\x1b[<0;1;1M', '\x1b[<32;30;1M', '\x1b[<0;30;1m');
    await chat.waitFor('Copied');
    expect(chat.output()).toContain(`]52;c;${Buffer.from(first.trim()).toString('base64')}`);
    expect(chat.emulator.modes.mouseTrackingMode).toBe('drag');
    await chat.send('/mouse');
    await chat.waitFor('Mouse off');
    expect(chat.emulator.modes.mouseTrackingMode).toBe('none');
  });

  it('leaves the mouse alone when the settings say so', async () => {
    const { chat } = await chatWith([], { env: { ARMATURE_UI__MOUSE: 'false' } });
    expect(chat.output()).not.toContain('?1002');
  });

  it('prints each line once into the scrollback in inline mode', async () => {
    const script = [
      planFor('solidx_agent'),
      callOf('bash', { command: 'echo hi' }),
      { text: numbered(100), delayMs: 3 },
    ];
    const { chat } = await chatWith(script, { env: { ARMATURE_UI__MODE: 'inline' } });
    await chat.send('go');
    await chat.answer('y');
    await chat.waitFor(/line 100.*› Describe/s);
    await chat.send('/help');
    await chat.waitFor('esc close');
    await chat.press('escape');
    await chat.send('/quit');
    await chat.exited;
    expect(chat.scrollback().match(/line \d+/g)).toEqual(numbered(100).match(/line \d+/g));
    expect(chat.scrollback().match(/› go|───|Approval/g)).toEqual(['› go']);
    // In the top row, tmux answers this by copying the live rows into its scrollback.
    expect(chat.output()).not.toContain('\r\x1b[J');
    expect(chat.output()).not.toMatch(CLEARING);
  });

  it('prints the work that was still live when inline mode is left', async () => {
    const script = [planFor('solidx_agent'), callOf('bash', { command: 'echo hi' })];
    const { chat } = await chatWith(script, { env: { ARMATURE_UI__MODE: 'inline' } });
    await chat.send('go');
    await chat.answer('ctrl+c');
    await chat.exited;
    expect(chat.scrollback()).toMatch(
      /› go\s+Plan 0\/1.*echo hi · waiting for approval\s+A request still waits/s,
    );
  });

  it('prints an answer that was not yet drawn when inline mode is left', async () => {
    const { chat } = await chatWith([], { env: { ARMATURE_UI__MODE: 'inline' } });
    chat.type('/mode\r\x04');
    await chat.exited;
    expect(chat.scrollback()).toContain('yolo');
  });

  it('is not idle before a quick answer is drawn', async () => {
    const { chat } = await chatWith(['At once.']);
    await chat.send('go');
    await chat.waitFor(/At once.*› Describe/s);
    const output = chat.output().slice(chat.output().indexOf('ype to queue'));
    expect(output).toMatch(/^(?:(?!escribe an app).)*At once/s);
  });
});

describe('leaving', () => {
  const signalled = (signal) => (_, pid) => process.kill(pid, signal);
  it.each([
    ['/quit', (chat) => chat.send('/quit'), 0],
    ['/exit', (chat) => chat.send('/exit'), 0],
    ['Ctrl+C', (chat) => chat.press('ctrl+c'), 0],
    ['Ctrl+D', (chat) => chat.press('ctrl+d'), 0],
    ['SIGTERM', signalled('SIGTERM'), 143],
    ['SIGHUP', signalled('SIGHUP'), 129],
    ['an uncaught error', signalled('SIGWINCH'), 1],
  ])('by %s puts the terminal back', async (how, leave, status) => {
    const cwd = tempFolder();
    const preload = join(cwd, 'preload.cjs');
    writeFileSync(
      preload,
      `require('fs').writeFileSync('pid', String(process.pid));
       process.on('SIGWINCH', () => { throw new Error('planted fault'); });`,
    );
    const shell = 'stty -g >before; echo earlier; "$@"; status=$?; stty -g >after; exit $status';
    const { chat } = await chatWith([], {
      cwd,
      command: ['sh', '-c', shell, 'sh', process.execPath, '-r', preload, CLI],
    });
    const read = (name) => readFileSync(join(cwd, name), 'utf8');
    await leave(chat, Number(read('pid')));

    expect(await chat.exited).toBe(status);
    expect(read('after')).toBe(read('before'));
    expect(chat.emulator.buffer.active.type).toBe('normal');
    expect(chat.emulator.modes).toMatchObject({
      bracketedPasteMode: false,
      mouseTrackingMode: 'none',
      wraparoundMode: true,
    });
    expect(
      chat
        .output()
        .match(/\?25[hl]/g)
        .at(-1),
    ).toBe('?25h');
    expect(chat.scrollback()).toMatch(
      how === 'an uncaught error' ? /^earlier.*planted fault/s : /^earlier\s*$/,
    );
  });

  it('says why it cannot start, on the main screen', async () => {
    const { chat, reopen } = await chatWith([]);
    await chat.close();
    const failing = reopen({ args: ['--resume', 'nothing'] });
    expect(await failing.exited).toBe(2);
    expect(failing.screen()).toContain('There is no session "nothing"');
  });

  it('refuses to start without a terminal', async () => {
    const { run } = await armatureIn(tempFolder(), []);
    expect(await run(['-i'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('needs a terminal'),
    });
  });
});
