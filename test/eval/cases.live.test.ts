import { describe, expect, test } from 'vitest';
import { SETS } from '../../eval/cases/index.js';
import { attempt, modelThat, referenceCalls } from './support.js';

// Held-out cases go by number, so that a run of the tests does not give them away.
const cases = [
  ...SETS.tuning.map((wanted) => [wanted.id, wanted]),
  ...SETS['held-out'].map((wanted, index) => [`held-out ${index + 1}`, wanted]),
];

describe.each(cases)('%s', (_, wanted) => {
  test('passes with its reference solution', async () => {
    const { faults } = await attempt(wanted, (site) => modelThat(referenceCalls(wanted), wanted.agent, site));
    expect(faults).toEqual([]);
  });

  test('passes with a mere claim of success only if nothing should change', async () => {
    const { faults } = await attempt(wanted, () => () => 'Done.');
    expect(faults.length === 0).toBe(wanted.kind === 'no-change');
  });
});
