import { dirname } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { App } from '../../app/app.js';
import type { Journal } from '../../runtime/journal.js';
import { DamagedSessionError, type SessionFilter, type SessionSummary } from '../../runtime/store.js';
import type { ProjectMark } from './project-mark.js';

/** Which of a store's sessions belong to the folder that is served. */
export class Belonging {
  private readonly starts = new LRUCache<string, string>({ max: 10_000 });

  constructor(
    protected readonly app: App,
    protected readonly mark?: ProjectMark,
  ) {}

  async has(summary: SessionSummary): Promise<boolean> {
    return (await this.isInFolder(summary)) && (await this.mark?.isOn(summary.id)) !== false;
  }

  /** Call it with the session claimed, before any work. */
  async adopt(journal: Journal): Promise<void> {
    await this.mark?.putOn(journal);
  }

  /** Newest first, without those of the terminal, which have no owner. `search` is part of a title. */
  async list({
    search = '',
    limit,
    ...filter
  }: SessionFilter & { search?: string | undefined }): Promise<SessionSummary[]> {
    const words = search.toLowerCase();
    for (let size = limit; ; size *= 4) {
      const listed = await this.app.listSessions({ ...filter, limit: size });
      const found = listed.filter(
        (each) => each.owner !== undefined && each.title.toLowerCase().includes(words),
      );
      const isOurs = await Promise.all(found.map((each) => this.has(each)));
      const ours = found.filter((_, index) => isOurs[index]);
      if (ours.length >= limit || listed.length < size) return ours.slice(0, limit);
    }
  }

  /** A session that made a project has moved into it. One that began there is another server's. */
  protected async isInFolder({ id, folder }: SessionSummary): Promise<boolean> {
    const served = this.app.folder;
    return folder === served || (dirname(folder) === served && (await this.startOf(id)) === served);
  }

  private async startOf(id: string): Promise<string | undefined> {
    if (!this.starts.has(id)) {
      const [first] = await this.app.store.read(id, 0).catch((error) => {
        // It may be another project's, and must not take this one's list with it.
        if (error instanceof DamagedSessionError) return [];
        throw error;
      });
      if (first?.type === 'session_started') this.starts.set(id, first.folder);
    }
    return this.starts.get(id);
  }
}
