import { digestAt, grantTrust } from '../../src/config/trust.js';
import { instructionFiles, skillFiles } from '../../src/tools/skills/files.js';

/** Trusts a project's skills and AGENTS.md files as they are now. */
export function trustGuidance(root, env = process.env) {
  const paths = [...instructionFiles(root), ...skillFiles(root)];
  grantTrust(root, Object.fromEntries(paths.map((path) => [path, digestAt(root, path)])), env);
  return root;
}
