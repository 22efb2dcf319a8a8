import { serveJobs } from './child.js';
import { convert } from './convert.js';

export interface Conversion {
  folder: string;
  file: string;
  title: string;
}

serveJobs<Conversion>(({ folder, file, title }, { onStatus }) => {
  let shown = -1;
  return convert(folder, file, (share) => {
    const percent = Math.floor(share * 10) * 10;
    if (percent !== shown) onStatus(`Converting ${title}, once: ${percent}%`);
    shown = percent;
  });
});
