import type { Answer } from './events.js';
import type { Runtime, TurnContext } from './turn.js';

/** How a sealed secret starts. */
export const SEAL = '[redacted:';

/** The secrets that are known in one folder, as things to do to text. */
export interface Secrets {
  /** For what is read: each secret is gone for good. */
  mask(text: string): string;
  /** For what is stored to be run later: each secret becomes a reference, from which nothing can be learned. */
  seal(text: string): string;
  /** The very text that was sealed. Throws if a secret in it has changed since. */
  unseal(text: string): string;
  /** How much of a growing text can be masked already, whatever follows it. */
  settled(text: string): number;
}

export function secretsIn(runtime: Runtime, folder: string): Secrets {
  return (
    runtime.secrets?.(folder) ?? {
      mask: (text) => runtime.redact(text, folder),
      seal: (text) => text,
      unseal: (text) => text,
      settled: (text) => text.length,
    }
  );
}

export function secretsOf({ runtime, journal }: TurnContext): Secrets {
  return secretsIn(runtime, journal.state.folder);
}

/** Changes every string in plain data, keys included. Where none changes, it gives back the same object. */
export function mapText<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  // Nearly all data holds no secret, so nothing is copied before the first change.
  if (Array.isArray(value)) {
    let copy: unknown[] | undefined;
    for (let index = 0; index < value.length; index++) {
      const item = mapText(value[index], change);
      if (!Object.is(item, value[index])) copy ??= value.slice(0, index);
      copy?.push(item);
    }
    return (copy as T) ?? value;
  }
  const keys = Object.keys(value);
  let entries: [string, unknown][] | undefined;
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] as keyof T & string;
    const name = change(key);
    const item = mapText(value[key], change);
    if (name !== key || !Object.is(item, value[key])) entries ??= Object.entries(value).slice(0, index);
    entries?.push([name, item]);
  }
  return entries ? (Object.fromEntries(entries) as T) : value;
}

export function putSealed(turn: TurnContext, key: string, data: object): Promise<void> {
  return turn.journal.putBlob(key, JSON.stringify(mapText(data, secretsOf(turn).seal)));
}

export async function getSealed<T>(turn: TurnContext, key: string): Promise<T | undefined> {
  const text = await turn.journal.getBlob(key);
  return text === undefined ? undefined : mapText(JSON.parse(text) as T, secretsOf(turn).unseal);
}

export function storableAnswer(answer: Answer, { mask, seal, unseal }: Secrets): Answer {
  // An edit starts from the stored arguments, whose references must stay references.
  return mapText(answer, answer.decision === 'edit' ? (text) => seal(unseal(text)) : mask);
}
