import { Refusal } from './refusal.js';

const WINDOW_MS = 60_000;

/** Something for each key, all forgotten every minute, so that it never grows for long. */
export class PerMinute<T> {
  private readonly values = new Map<string, T>();
  private endsAt = 0;

  constructor(private readonly initial: () => T) {}

  of(key: string): T {
    if (Date.now() >= this.endsAt) {
      this.values.clear();
      this.endsAt = Date.now() + WINDOW_MS;
    }
    const value = this.values.get(key) ?? this.initial();
    this.values.set(key, value);
    return value;
  }

  refusal(cause: string): Refusal {
    const seconds = Math.max(1, Math.ceil((this.endsAt - Date.now()) / 1000));
    return new Refusal(429, `${cause} Try again in ${seconds} s.`, { 'Retry-After': String(seconds) });
  }
}

/** Returns a function that counts one use, and throws once the key has had `limit` in this minute. */
export function rateLimit(limit: number): (key: string) => void {
  const uses = new PerMinute(() => ({ count: 0 }));
  return (key) => {
    if (++uses.of(key).count > limit) {
      throw uses.refusal(`That is over ${limit} requests a minute (server.rate_limit).`);
    }
  };
}
