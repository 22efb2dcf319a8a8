import { App } from '../../app/app.js';
import type { Finding, Subject } from '../../app/doctor/check.js';
import { canWork, conclusionOf, examine } from '../../app/doctor/index.js';
import { findingRows } from '../../ui/text/findings.js';
import { EXIT, type ExitStatus } from '../exit.js';
import type { CommonOptions } from '../options.js';
import { printRows } from '../print-rows.js';
import { Progress } from '../progress.js';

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
      if (!json) printRows(findingRows(found, process.stdout.columns || Number.POSITIVE_INFINITY));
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
