import { expect, test } from 'vitest';
import { formatExperiment, progressLine } from '../../cli/experiments/format.ts';

const experimentWith = (budget) => ({
  id: 'exp-1',
  name: 'e',
  state: 'running',
  running: 2,
  trainings: [],
  ledger: { planned: 10, scored: 4, partial: 0, errored: 1, cancelled: 0, pending: 5 },
  spent: { usd: 1.5, tokens: 4000, wallSeconds: 600 },
  forecast: { secondsLeft: { expected: 3600, range: null } },
  design: { tasks: [{}], arms: [{ name: 'a' }, { name: 'b' }], repeats: 5, budget },
});

test('the progress bar has the time left, and the spend against its cap', () => {
  expect(progressLine(experimentWith({ usd: 5 }))).toBe(
    '██████████░░░░░░░░░░ 5/10 · about 60 min left · $1.50 of $5.00 · 4,000 tokens · 2 running · 1 not scored',
  );
});

test('a cap in wall time that would come first is not hidden by the forecast', () => {
  const [tight, loose] = [900, 9000].map((wallSeconds) => experimentWith({ wallSeconds }));
  expect(progressLine(tight)).toContain('about 5 min left');
  expect(formatExperiment(tight)).toMatch(/Time left +about 60 min; the cap would stop it first/);
  expect(formatExperiment(loose)).not.toContain('the cap');
});
