import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { LRUCache } from 'lru-cache';
import type { App } from '../../app/app.js';
import type { Journal } from '../../runtime/journal.js';
import { LOCAL_BLOB, type SessionSummary } from '../../runtime/store.js';
import type { Board } from './board.js';

/** Beside the journal: the named project that a session belongs to. */
const PROJECT_BLOB = `${LOCAL_BLOB}project/v1`;

/** With no name in the settings, only servers in one folder of one host are known to have the same files. */
export function queueNameOf({ settings, folder }: App): string {
  const place = createHash('sha256').update(`${hostname()}\0${folder}`).digest('hex').slice(0, 16);
  return settings.server.project ?? `@${place}`;
}

/** Which sessions are this project's, and where their folders are on this host. */
export class Project {
  private readonly name: string | undefined;
  private readonly names = new LRUCache<string, string>({ max: 10_000 });

  constructor(
    private readonly app: App,
    private readonly board: Board,
  ) {
    this.name = app.settings.server.project;
  }

  /** The name prevails, since containers have different projects at one path. */
  async has({ id, folder }: SessionSummary): Promise<boolean> {
    const name = this.names.get(id) ?? (await this.app.store.getBlob(id, PROJECT_BLOB));
    if (name === undefined) return folder === this.app.folder;
    this.names.set(id, name);
    return name === this.name;
  }

  async list(owner: string | undefined, limit: number): Promise<SessionSummary[]> {
    const folder = this.name === undefined ? this.app.folder : undefined;
    for (let size = limit; ; size *= 4) {
      const listed = await this.app.listSessions({ owner, folder, limit: size });
      const isOurs = await Promise.all(listed.map((each) => each.owner !== undefined && this.has(each)));
      const ours = listed.filter((_, index) => isOurs[index]);
      if (ours.length >= limit || listed.length < size) return ours.slice(0, limit);
    }
  }

  /** Call it with the session claimed, before any work. */
  async adopt(journal: Journal): Promise<void> {
    if (this.name === undefined) return;
    if (journal.isEmpty || !this.names.has(journal.sessionId)) await journal.putBlob(PROJECT_BLOB, this.name);
    const folder = await this.here(journal.state.folder);
    if (folder !== journal.state.folder) await journal.append({ type: 'folder_changed', folder });
  }

  /** The same folder of the project, on this host. */
  async here(folder: string): Promise<string> {
    if (folder === this.app.folder || this.name === undefined) return folder;
    const [root] = (await this.board.roots())
      .filter((each) => `${folder}/`.startsWith(`${each}/`))
      .sort((a, b) => b.length - a.length);
    return root === undefined ? folder : this.app.folder + folder.slice(root.length);
  }
}
