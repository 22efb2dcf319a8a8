// What Linux says of processes. One that has ended meanwhile counts as nothing.
import { readdirSync, readFileSync } from 'node:fs';
import { sumBy } from 'lodash-es';

const CLOCK_TICK_MS = 10;

export function ignoringExit(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function procFile(pid, name) {
  return ignoringExit(() => readFileSync(`/proc/${pid}/${name}`, 'utf8')) ?? '';
}

export function kibibytesOf(pid, field) {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(procFile(pid, 'status'))?.[1] ?? 0);
}

/** User and system time, of the process and of its children that have ended. */
export function tickedMs(pid) {
  const [user = 0, system = 0, childUser = 0, childSystem = 0] = procFile(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ')
    .slice(11, 15)
    .map((ticks) => ticks * CLOCK_TICK_MS);
  return { own: user + system, children: childUser + childSystem };
}

/** The scheduler's figure is finer than a tick, but forgets the threads that have ended. */
export function cpuMsOf(pid) {
  const { own, children } = tickedMs(pid);
  const scheduled = sumBy(threadFiles(pid, 'schedstat'), (text) => Number(text.split(' ')[0])) / 1e6;
  return Math.max(own, scheduled) + children;
}

export function childrenOf(pid) {
  return threadFiles(pid, 'children').join(' ').match(/\d+/g) ?? [];
}

export function treeOf(pid) {
  return [pid, ...childrenOf(pid).flatMap(treeOf)];
}

function threadFiles(pid, name) {
  const threads = ignoringExit(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  return threads.map((thread) => procFile(pid, `task/${thread}/${name}`));
}
