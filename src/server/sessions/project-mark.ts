import { hostname } from 'node:os';
import { LRUCache } from 'lru-cache';
import type { App } from '../../app/app.js';
import { shortHash } from '../../runtime/hash.js';
import type { Journal } from '../../runtime/journal.js';
import { LOCAL_BLOB } from '../../runtime/store.js';

const PROJECT_BLOB = `${LOCAL_BLOB}project/v1`;
/** Starts a name that stands for one folder of one host. The settings allow it in no other. */
const UNNAMED = '@';

/** With no name in the settings, only servers in one folder of one host are known to have the same files. */
export function projectNameOf({ settings, folder }: App): string {
  return settings.server.project ?? placeOf(folder);
}

function placeOf(folder: string): string {
  return UNNAMED + shortHash(`${hostname()}\0${folder}`);
}

/** The project's name, kept beside each journal in a store that hosts share: they have different projects at one path. */
export class ProjectMark {
  private readonly name: string;
  private readonly place: string;
  private readonly names = new LRUCache<string, string>({ max: 10_000 });

  constructor(private readonly app: App) {
    this.name = projectNameOf(app);
    this.place = placeOf(app.folder);
  }

  get isNamed(): boolean {
    return this.name !== this.place;
  }

  /** Unknown for a session that bears no mark. */
  async isOn(sessionId: string): Promise<boolean | undefined> {
    const name = this.names.get(sessionId) ?? (await this.app.store.getBlob(sessionId, PROJECT_BLOB));
    if (name === undefined) return undefined;
    // One from before the project had its name gets that at its next turn, on any server.
    if (!this.isNamed || !name.startsWith(UNNAMED)) this.names.set(sessionId, name);
    return name === this.name || name === this.place;
  }

  async putOn(journal: Journal): Promise<void> {
    if (journal.isEmpty || !this.names.has(journal.sessionId)) await journal.putBlob(PROJECT_BLOB, this.name);
  }
}
