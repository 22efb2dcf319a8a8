import { oneLine } from '../runtime/text.js';
import { moduleNames, projectAt } from '../solidx/project.js';
import { TITLE } from './first-frame.js';
import { shortPath } from './text/paths.js';
import { hang } from './text/rows.js';
import { keyHints, style } from './text/style.js';
import type { Item } from './transcript/items.js';

/** What a newcomer needs: where they are, and what to type. */
export function welcome(folder: string): Item {
  const project = projectAt(folder);
  const modules = project ? moduleNames(project) : [];
  const place = shortPath(folder);
  const where = project
    ? `SolidX project in ${place} · ${modules.length > 0 ? oneLine(modules.join(', ')) : 'no modules yet'}`
    : `No SolidX project in ${place}. Ask for an app, and Armature offers to make one.`;
  const examples =
    modules.length > 0
      ? [
          'What models does this project have?',
          `Add a note model to ${oneLine(modules[0] ?? '')}, with a title and a body`,
        ]
      : [
          'Create a CRM with leads and contacts, with list views and menus',
          'Build a blog with posts, tags and comments',
        ];
  const hints = keyHints([
    ['/', 'commands'],
    ['@', 'files and models'],
    ['/help', 'keys'],
  ]);
  return {
    kind: 'custom',
    rows: (width) => [
      '',
      TITLE,
      ...hang('  ', style.dim(where), width),
      '',
      ...hang('  ', 'Describe an app or a change, read one diff, approve it, and have it running.', width),
      '',
      ...examples.flatMap((example) => hang(style.dim('  Try  '), style.accent(example), width)),
      '',
      ...hang('  ', hints, width),
    ],
  };
}
