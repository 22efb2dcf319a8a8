import type { App } from '../../app/app.js';
import type { Journal } from '../../runtime/journal.js';
import type { SessionSummary } from '../../runtime/store.js';
import { Belonging } from '../sessions/belonging.js';
import { ProjectMark } from '../sessions/project-mark.js';
import type { Board } from './board.js';

/** Which sessions are this project's, and where their folders are on this host. */
export class Project extends Belonging {
  declare protected readonly mark: ProjectMark;

  constructor(
    app: App,
    private readonly board: Board,
  ) {
    super(app, new ProjectMark(app));
  }

  /** The mark prevails, since another host may have the project at another path. */
  override async has(summary: SessionSummary): Promise<boolean> {
    return (await this.mark.isOn(summary.id)) ?? this.isInFolder(summary);
  }

  override async adopt(journal: Journal): Promise<void> {
    await super.adopt(journal);
    const folder = await this.here(journal.state.folder);
    if (folder !== journal.state.folder) await journal.append({ type: 'folder_changed', folder });
  }

  /** The same folder of the project, on this host. */
  async here(folder: string): Promise<string> {
    if (folder === this.app.folder || !this.mark.isNamed) return folder;
    const [root] = (await this.board.roots())
      .filter((each) => `${folder}/`.startsWith(`${each}/`))
      .sort((a, b) => b.length - a.length);
    return root === undefined ? folder : this.app.folder + folder.slice(root.length);
  }
}
