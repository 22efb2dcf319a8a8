import { once } from 'node:events';
import { messageOf } from '../../runtime/errors.js';
import { plainText } from '../../runtime/text.js';
import type { Check, Finding, Part, Subject } from './check.js';
import { database } from './database.js';
import { embeddings } from './embeddings.js';
import { mcp } from './mcp.js';
import { models } from './models.js';
import { node } from './node.js';
import { project } from './project.js';
import { python } from './python.js';
import { search } from './search.js';
import { settings } from './settings.js';
import { store } from './store.js';

const PARTS: Part[] = [node, settings, models, store, project, database, embeddings, python, search, mcp];
const USUAL_SECONDS = 20;

interface Examination {
  name: string;
  /** Never rejects. */
  finding: Promise<Finding>;
}

/** Starts every check at once, and gives them in the order of the report. */
export function examine(subject: Subject): Examination[] {
  const clean = (text: string): string => plainText(subject.app?.redact(text, subject.folder) ?? text);
  return PARTS.flatMap((part) => part(subject)).map((check) => ({
    name: clean(check.name),
    finding: runCheck(check).then(({ name, status, detail, remedy }) => ({
      name: clean(name),
      status,
      detail: clean(detail),
      ...(remedy && { remedy: clean(remedy) }),
    })),
  }));
}

export async function runCheck({
  name,
  essential,
  seconds = USUAL_SECONDS,
  remedy,
  run,
}: Check): Promise<Finding> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(new Error(`No answer came in ${seconds} s.`)), seconds * 1000);
  const timedOut = once(limit.signal, 'abort').then(() => Promise.reject(limit.signal.reason));
  try {
    return { name, ...(await Promise.race([run(limit.signal), timedOut])) };
  } catch (error) {
    const detail = messageOf(limit.signal.reason ?? error);
    return { name, status: essential ? 'fault' : 'warning', detail, remedy };
  } finally {
    clearTimeout(timer);
  }
}

export function canWork(findings: Finding[]): boolean {
  return findings.every(({ status }) => status !== 'fault');
}

export function conclusionOf(findings: Finding[]): string {
  const named = (wanted: Finding['status']): string =>
    [...new Set(findings.filter(({ status }) => status === wanted).map(({ name }) => name))].join(', ');
  if (!canWork(findings)) return `Armature cannot build an app until you mend: ${named('fault')}.`;
  return `Armature is ready to build.${named('warning') && ` Worth a look: ${named('warning')}.`}`;
}
