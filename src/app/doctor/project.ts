import { counted } from '../../runtime/text.js';
import { check } from '../../solidx/check/index.js';
import { openTarget } from '../../solidx/check/target.js';
import { findProject, type Project } from '../../solidx/project.js';
import type { Part, Subject } from './check.js';

/** An app's folder already reflects SOLIDX_PROJECT_ROOT. */
export function projectOf({ app, folder, env }: Subject): Project | undefined {
  return findProject(folder, app ? {} : env);
}

export const project: Part = (subject) => [
  {
    name: 'Project',
    essential: true,
    remedy: 'Mend the project, or run Armature in another folder.',
    run() {
      const found = projectOf(subject);
      if (!found) {
        const remedy = 'Describe an app and one is made, or run "armature new DIR".';
        return { status: 'off', detail: `There is none in or above ${subject.folder}`, remedy };
      }
      const target = openTarget(found.root);
      const errors = check(target).filter(({ severity }) => severity === 'error');
      const { version = 'of an unknown version', dir } = found.core;
      const detail = `${found.root}: SolidX ${version}, ${counted(target.modules.length, 'module')}`;
      if (errors.length > 0) {
        const remedy = '"armature check" lists them, and --fix repairs the plain ones.';
        return { status: 'warning', detail: `${detail}, ${counted(errors.length, 'error')}`, remedy };
      }
      if (dir) return { status: 'ok', detail };
      return { status: 'warning', detail: `${detail}, not installed`, remedy: '"armature up" installs it.' };
    },
  },
];
