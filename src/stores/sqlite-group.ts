import type Database from 'better-sqlite3';

interface Waiting {
  write(): void;
  resolve(): void;
  reject(error: unknown): void;
}

export interface Group {
  /** Settles once the write is on disk. */
  join(write: () => void): Promise<void>;
  commit(): void;
}

/** Waiting for the disk stops the whole process, so the writes of one pass of the event loop share one wait. */
export function groupCommit(db: Database.Database, durably: (write: () => void) => void): Group {
  const waiting: Waiting[] = [];
  const writeAll = db.transaction((group: Waiting[]) => {
    for (const { write } of group) write();
  });
  const commit = (group = waiting.splice(0)): void => {
    if (group.length === 0) return;
    try {
      durably(() => writeAll.immediate(group));
      for (const { resolve } of group) resolve();
    } catch (error) {
      // A write that is refused must not fail the others.
      if (group.length > 1) for (const each of group) commit([each]);
      else group[0]?.reject(error);
    }
  };
  return {
    commit,
    join: (write) =>
      new Promise((resolve, reject) => {
        if (waiting.push({ write, resolve, reject }) === 1) setImmediate(commit);
      }),
  };
}
