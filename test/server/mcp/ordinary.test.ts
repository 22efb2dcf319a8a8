import { expect, test } from 'vitest';
import { isOrdinary } from '../../../src/server/mcp/ordinary.js';

const lead = (more = {}) => ({ models: [{ name: 'lead', fields: [{ name: 'fax' }], ...more }] });

test.each([
  [lead(), true],
  [{ ...lead(), roles: [], start: false, dryRun: true }, true],
  [{ more: 'menus:\n  - name: Sales' }, true],
  [{ Start: 'yes' }, false],
  [{ Roles: [{ name: 'clerk' }] }, false],
  [{ more: 'roles:\n  - name: clerk' }, false],
  [{ securityRules: [{ role: 'clerk', model: 'lead', remove: true }] }, false],
  [{ jobs: [{ name: 'nightly', at: '02:00' }] }, false],
  [lead({ existingTable: 'ss_user' }), false],
  [{ more: '[' }, false],
])('a blueprint with %j is ordinary: %s', async (rest, expected) => {
  expect(await isOrdinary({ name: 'solid_apply', args: { module: 'crm', ...rest } })).toBe(expected);
});
