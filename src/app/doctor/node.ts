import semver from 'semver';
import manifest from '../../../package.json' with { type: 'json' };
import type { Part } from './check.js';

const WANTED = manifest.engines.node;

export const node: Part = () => [
  {
    name: 'Node',
    essential: true,
    remedy: `Install Node ${WANTED}, and then Armature again.`,
    run() {
      if (!semver.satisfies(process.version, WANTED, { includePrerelease: true })) {
        throw new Error(`${process.version} is too old.`);
      }
      return { status: 'ok', detail: `${process.version}, running Armature ${manifest.version}` };
    },
  },
];
