import type { App } from '../app.js';

/** Only a `fault` keeps the main job from running. `off` is a part that is not in use, or not needed yet. */
export type Status = 'ok' | 'off' | 'warning' | 'fault';

export interface Verdict {
  status: Status;
  detail: string;
  remedy?: string;
}

export interface Finding extends Verdict {
  name: string;
}

export interface Check {
  name: string;
  /** Whether the main job needs it, which makes a failure a fault and not a warning. */
  essential: boolean;
  /** The time limit, if not the usual one. */
  seconds?: number;
  /** For when `run` throws or runs out of time. */
  remedy: string;
  run(signal: AbortSignal): Verdict | Promise<Verdict>;
}

export interface Subject {
  folder: string;
  env: NodeJS.ProcessEnv;
  /** Absent when the settings do not load. */
  app?: App | undefined;
  /** Why they do not. */
  error?: unknown;
}

export type Part = (subject: Subject) => Check[];

/** A part that can be checked only when the settings have loaded. */
export function configured(part: (app: App, folder: string) => Check[]): Part {
  return ({ app, folder }) => (app ? part(app, folder) : []);
}
