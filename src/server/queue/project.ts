import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { LRUCache } from 'lru-cache';
import type { App } from '../../app/app.js';
import type { Journal } from '../../runtime/journal.js';
import { LOCAL_BLOB, type SessionSummary } from '../../runtime/store.js';
import { Belonging } from '../sessions/belonging.js';
import type { Board } from './board.js';

/** Beside the journal: the name of the queue that a session belongs to. */
const PROJECT_BLOB = `${LOCAL_BLOB}project/v1`;
/** Starts a name that stands for one folder of one host. The settings allow it in no other. */
const UNNAMED = '@';

/** With no name in the settings, only servers in one folder of one host are known to have the same files. */
export function queueNameOf({ settings, folder }: App): string {
  return settings.server.project ?? placeOf(folder);
}

function placeOf(folder: string): string {
  return UNNAMED + createHash('sha256').update(`${hostname()}\0${folder}`).digest('hex').slice(0, 16);
}

/** Which sessions are this project's, and where their folders are on this host. */
export class Project extends Belonging {
  private readonly name: string;
  private readonly place: string;
  private readonly names = new LRUCache<string, string>({ max: 10_000 });

  constructor(
    app: App,
    private readonly board: Board,
  ) {
    super(app);
    this.name = queueNameOf(app);
    this.place = placeOf(app.folder);
  }

  /** The name prevails, since hosts have different projects at one path. */
  override async has(summary: SessionSummary): Promise<boolean> {
    const { id } = summary;
    const name = this.names.get(id) ?? (await this.app.store.getBlob(id, PROJECT_BLOB));
    if (name === undefined) return super.has(summary);
    // One from before the project had its name gets that at its next turn, on any server.
    if (this.name === this.place || !name.startsWith(UNNAMED)) this.names.set(id, name);
    return name === this.name || name === this.place;
  }

  /** Call it with the session claimed, before any work. */
  async adopt(journal: Journal): Promise<void> {
    if (journal.isEmpty || !this.names.has(journal.sessionId)) await journal.putBlob(PROJECT_BLOB, this.name);
    const folder = await this.here(journal.state.folder);
    if (folder !== journal.state.folder) await journal.append({ type: 'folder_changed', folder });
  }

  /** The same folder of the project, on this host. */
  async here(folder: string): Promise<string> {
    if (folder === this.app.folder || this.name === this.place) return folder;
    const [root] = (await this.board.roots())
      .filter((each) => `${folder}/`.startsWith(`${each}/`))
      .sort((a, b) => b.length - a.length);
    return root === undefined ? folder : this.app.folder + folder.slice(root.length);
  }
}
