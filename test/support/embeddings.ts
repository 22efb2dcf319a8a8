import { packagePath } from '../../src/config/paths.js';
import { MEMORY_ON } from './memory.js';

const NETWORK = /^(HF_ENDPOINT|NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i;

export const LOCAL_EMBEDDINGS = {
  ...MEMORY_ON,
  ARMATURE_MEMORY__EXTRACT: 'false',
  ARMATURE_EMBEDDINGS__PROVIDER: 'local',
};

/** With the real model, which is downloaded once for all tests. */
export const REAL_EMBEDDINGS = {
  ...LOCAL_EMBEDDINGS,
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK.test(name))),
  ARMATURE_CACHE: process.env.ARMATURE_CACHE ?? packagePath('node_modules/.cache/armature'),
};
