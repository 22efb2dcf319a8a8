import chalk from 'chalk';
import wrapAnsi from 'wrap-ansi';
import { App } from '../../app/app.js';
import { type Finding, MARKS, type Subject } from '../../app/doctor/check.js';
import { canWork, conclusionOf, examine } from '../../app/doctor/index.js';
import { EXIT, type ExitStatus } from '../exit.js';
import type { CommonOptions } from '../options.js';
import { Progress } from '../progress.js';

const PAINTS = { ok: chalk.green, off: chalk.dim, warning: chalk.yellow, fault: chalk.red };
const NAME_WIDTH = 12;
const INDENT = ' '.repeat(NAME_WIDTH + 3);

export async function doctorCommand({ config, json }: CommonOptions): Promise<ExitStatus> {
  const subject = open(config);
  const progress = new Progress();
  const findings: Finding[] = [];
  try {
    for (const { name, finding } of examine(subject)) {
      if (!json) progress.showIfLive(`Checking ${name}`);
      const found = await finding;
      progress.stop();
      findings.push(found);
      if (!json) console.log(describe(found));
    }
  } finally {
    await subject.app?.close();
  }
  const ready = canWork(findings);
  console.log(json ? JSON.stringify({ ready, checks: findings }) : `\n${conclusionOf(findings)}`);
  return ready ? EXIT.done : EXIT.failed;
}

/** Settings that do not load are a finding here, where every other command stops. */
function open(settingsFile: string | undefined): Subject {
  try {
    const app = new App({ settingsFile });
    return { app, folder: app.folder, env: app.loaded.env };
  } catch (error) {
    return { error, folder: process.cwd(), env: process.env };
  }
}

function describe({ name, status, detail, remedy }: Finding): string {
  const text = [detail, ...(remedy ? [(status === 'off' ? chalk.dim : chalk.cyan)(remedy)] : [])].join('\n');
  const { columns } = process.stdout;
  const lines = (columns ? wrapAnsi(text, Math.max(20, columns - INDENT.length)) : text).split('\n');
  const label =
    name.length > NAME_WIDTH ? `${chalk.bold(name)}\n${INDENT}` : `${chalk.bold(name.padEnd(NAME_WIDTH))} `;
  return `${PAINTS[status](MARKS[status])} ${label}${lines.join(`\n${INDENT}`)}`;
}
