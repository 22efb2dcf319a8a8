export { renderDiff } from './diff.js';
export { packPreviewed } from './packed.js';
export type { FileChange } from './types.js';
export { planUndo } from './undo.js';
export { recoverChangeset, writeChangeset, writePreviewed } from './write.js';
