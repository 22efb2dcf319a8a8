import { existsSync } from 'node:fs';
import { untrustedNotice } from '../trust.js';
import type { Part } from './check.js';

export const settings: Part = ({ app, error }) => [
  {
    name: 'Settings',
    essential: true,
    remedy: 'Mend that and run this again. The checks that need the settings were left out.',
    run() {
      if (!app) throw error;
      const { file, warnings } = app.loaded;
      const doubts = [...warnings, untrustedNotice(app, '"armature trust"') ?? []].flat();
      if (doubts.length > 0) {
        const remedy =
          warnings.length > 0 ? 'Correct or remove those lines.' : 'Trust them only if you know them.';
        return { status: 'warning', detail: doubts.join('\n'), remedy };
      }
      return { status: 'ok', detail: existsSync(file) ? file : `The defaults, since there is no ${file}` };
    },
  },
];
