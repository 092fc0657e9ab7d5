import { expect, test } from 'vitest';
import { designPower } from '../../../core/analysis/design.ts';

test.each([
  [{ tasks: 1, repeats: 3, arms: 2 }, {}, '2 tasks or 4 repeats'],
  [{ tasks: 5, repeats: 9, arms: 2 }, { decideBy: 'acrossTasks' }, '6 tasks'],
  [{ tasks: 6, repeats: 1, arms: 3 }, {}, '7 tasks or 2 repeats'],
  [{ tasks: 7, repeats: 9, arms: 2 }, { earlyStopping: true }, '8 tasks'],
])('%j with %j cannot reach significance', (design, options, remedy) => {
  const { detectable, warnings } = designPower(design, options);
  expect(detectable).toBeNull();
  expect(warnings[0]).toBe(
    `This design cannot reach significance, whatever the runs show. It takes at least ${remedy}.`,
  );
});

test('400 runs an arm detect a tenth, as the usual formula for two proportions has it', () => {
  const { detectable, decidedBy, warnings } = designPower({ tasks: 400, repeats: 1, arms: 2 }, { minEffect: 0.05 });
  expect([detectable, decidedBy]).toEqual([expect.closeTo(0.1, 2), 'acrossTasks']);
  expect(warnings).toEqual([expect.stringContaining('may miss a difference of 5 points')]);
});
