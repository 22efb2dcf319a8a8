import type { App } from '../../app/app.js';
import type { Journal } from '../../runtime/journal.js';
import type { SessionSummary } from '../../runtime/store.js';
import { Belonging } from '../sessions/belonging.js';
import { ProjectMark } from '../sessions/project-mark.js';
import type { Board } from './board.js';

/** Which sessions are this project's, and where their folders are on this host. */
export class Project extends Belonging {
  private readonly ownMark: ProjectMark;

  constructor(
    app: App,
    private readonly board: Board,
  ) {
    super(app);
    this.ownMark = new ProjectMark(app);
  }

  /** The mark prevails, since another host may have the project at another path. */
  override async has(summary: SessionSummary): Promise<boolean> {
    return (await this.ownMark.isOn(summary.id)) ?? super.has(summary);
  }

  /** Call it with the session claimed, before any work. */
  async adopt(journal: Journal): Promise<void> {
    await this.ownMark.putOn(journal);
    const folder = await this.here(journal.state.folder);
    if (folder !== journal.state.folder) await journal.append({ type: 'folder_changed', folder });
  }

  /** The same folder of the project, on this host. */
  async here(folder: string): Promise<string> {
    if (folder === this.app.folder || !this.ownMark.isNamed) return folder;
    const [root] = (await this.board.roots())
      .filter((each) => `${folder}/`.startsWith(`${each}/`))
      .sort((a, b) => b.length - a.length);
    return root === undefined ? folder : this.app.folder + folder.slice(root.length);
  }
}
