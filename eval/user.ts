import type { Answer, Approval } from '../src/runtime/events.js';
import type { Json } from '../src/runtime/model.js';
import type { Rule } from '../src/runtime/policy.js';
import { locate } from '../src/tools/filesystem/locate.js';

/** These only read, and so would run unasked, but they can be pointed outside the scratch project. */
export const RULES: Rule[] = ['solid_check', 'read_webpage'].map((tool) => ({ tool, decision: 'interrupt' }));

/** A later preview would run the packages, or connect to the database that the settings name. */
const REACHES_OUT = /(^|\/)(node_modules|\.env)/i;
const ALLOW: Answer = { decision: 'allow' };

/** Stands in for the person at the keyboard: allows what stays in the scratch project or on the harness's servers. */
export function answerFor({ tool, args, preview }: Approval, project: string, site: string): Answer {
  const given = args as Record<string, Json>;
  const reject = (reason: string): Answer => ({ decision: 'reject', reason });
  const notNow = reject("Don't start the app; I will do that myself later.");

  if (tool === 'solid_apply') {
    // The scratch project has no platform to start, so the change is taken without that part.
    if (preview.risk !== 'execute' && !preview.title.endsWith('and start it')) return ALLOW;
    return given.start === false ? notNow : { decision: 'edit', args: { ...given, start: false } };
  }
  if (tool === 'solid_up') return notNow;
  if (tool === 'filesystem_tool' || tool === 'solid_undo' || tool === 'solid_check') {
    const paths = [String(given.path || '.'), ...(preview.paths ?? [])];
    return paths.every((path) => isSource(project, path)) ? ALLOW : reject("Keep to this project's sources.");
  }
  if (tool === 'read_webpage') {
    return URL.parse(String(given.url))?.origin === site ? ALLOW : reject('Do not read that site.');
  }
  if ((preview.tool ?? tool).startsWith('mcp__tracker__')) return ALLOW;
  return reject('No commands or downloads, please. Use your other tools.');
}

function isSource(project: string, path: string): boolean {
  try {
    return !REACHES_OUT.test(locate(project, path).path);
  } catch {
    return false;
  }
}
