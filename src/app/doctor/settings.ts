import { existsSync } from 'node:fs';
import type { Part } from './check.js';

export const settings: Part = ({ app, error }) => [
  {
    name: 'Settings',
    essential: true,
    remedy: 'Mend that and run this again. The checks that need the settings were left out.',
    run() {
      if (!app) throw error;
      const { file, warnings } = app.loaded;
      if (warnings.length > 0) {
        return { status: 'warning', detail: warnings.join('\n'), remedy: 'Correct or remove those lines.' };
      }
      return { status: 'ok', detail: existsSync(file) ? file : `The defaults, since there is no ${file}` };
    },
  },
];
