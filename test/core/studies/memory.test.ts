import { expect, test } from 'vitest';
import { followUpTokens, settleFollowUp } from '../../../core/experiments/follow-up.ts';
import { toMarkdown } from '../../../core/render/markdown.ts';
import { initialStatus } from '../../../core/run-status.ts';
import { memory } from '../../../core/studies/memory/memory.ts';
import { memoryFindingsSchema } from '../../../core/studies/memory/shapes.ts';

const fired = (...labels: string[]) => ({ hasFired: labels.length > 0, labels });
const usual = {
  ...{ delivered: '', reproposed: fired(), violated: fired(), isExamined: true, isIdle: false, turns: 2 },
  ...{ stopReason: 'done', agent: 'reference', scripted: true, startedAt: null },
};

/** Null facts are a run that errored. */
const trialOf = (task: string, arm: string, facts, followUp = null, repeat = 1) => ({
  ...{ task, arm, repeat, round: 0, run: `${task}-${arm}-${repeat}`, followUp },
  ...{ standing: facts ? 'scored' : 'errored', facts: facts && { ...usual, memory: arm, ...facts } },
  ...{ usd: null, tokens: 100, seconds: 1, passed: null, assisted: [], retries: 0, reason: null },
});
const harvest = (accepted: number, tokens: number | null, isAnswered = true) => ({
  run: 'harvest',
  facts: { accepted: Array(accepted).fill({}), rejected: [], isAnswered, tokens },
  tokens,
});

function analyse(trials, chains?: string[][]) {
  const names = [...new Set(trials.map(({ arm }) => arm))];
  const { findings, warnings } = memory.analyse(
    { kind: 'memory' },
    {
      ...{ trials, chains, arms: names.map((name) => ({ name, spec: { memory: name } })), report: { final: true } },
      analysis: { id: null, name: 'memory', metric: 'score', arms: names, range: [0, 1] },
    },
  );
  return { ...memoryFindingsSchema.parse(findings), warnings };
}

test('violations are counted among the runs that were examined for one', () => {
  const findings = analyse([
    trialOf('limited', 'off', { reproposed: fired('a'), violated: fired('b', 'c') }),
    trialOf('limited', 'off', { reproposed: null, violated: fired('b'), isExamined: false }, null, 2),
    trialOf('limited', 'on', {}),
    trialOf('limited', 'on', { violated: null, isExamined: false }, null, 2),
    trialOf('free', 'off', { violated: null }),
    trialOf('free', 'on', { violated: null }),
  ]);

  expect(findings.arms).toMatchObject([
    { n: 2, reproposalRate: 0.5, violationRate: 1 },
    { n: 3, reproposalRate: 0, violationRate: 0 },
  ]);
  expect(findings.rows.map(({ violations }) => violations)).toEqual([2, null, 0, null, 0, 0]);
  const [reproposals, violations] = toMarkdown(memory.render(findings)).split('Violations');
  expect(reproposals).toMatch(/limited +\| +1 of 1 \| +0 of 2 \|/);
  expect(violations).toMatch(/limited +\| +2 of 2 \| +0 of 1 \|/);
  expect(violations).not.toContain('free');
});

test.each([
  [[harvest(1, 500), harvest(3, 700)], 300, []],
  [[harvest(2, 500), { run: 'failed', facts: null, tokens: 700 }], 600, ['1 harvest failed']],
  [[harvest(2, 500), harvest(0, 100, false)], 300, ['1 harvest got no answer']],
  [[harvest(0, 500)], 'no record was accepted', []],
  [[harvest(2, 500), harvest(1, null)], 'the provider did not report its usage', []],
])('the cost of a record takes in every harvest: %#', (followUps, expected, warned) => {
  const { arms, warnings } = analyse(followUps.map((followUp, at) => trialOf(`t${at}`, 'on', {}, followUp)));
  expect(arms[0].cpaa ?? arms[0].cpaaUndefined).toBe(expected);
  expect(warnings).toEqual(warned.map((start) => expect.stringContaining(start)));
});

test('a follow-up that failed keeps what it spent, once, however often an operator retries it', () => {
  const status = { ...initialStatus, outcome: 'errored', error: { source: 'sandbox', message: '' } };
  const record = { definition: { provenance: {} }, status: { ...status, spent: { tokens: 700, usd: 2 } } };
  const settled = (cell) => settleFollowUp(cell, { kind: 'memory' }, record, { halt: null });
  const once = settled({ result: { standing: 'scored', tokens: 100, usd: 1 }, tokens: 100, usd: 1, retriesLeft: 0 });

  expect([once, settled(once)]).toMatchObject(Array(2).fill({ followUpFacts: null, tokens: 800, usd: 3 }));
  expect(followUpTokens(once)).toBe(700);
});

test('a chain is warned of where it delivered nothing new, or a run in it was lost', () => {
  const chained = (first, delivered: string) =>
    analyse(
      [
        ...['first', 'second'].map((task) => trialOf(task, 'off', {})),
        trialOf('first', 'on', first, first && harvest(1, 10)),
        trialOf('second', 'on', { delivered }, harvest(1, 10)),
      ],
      [['first', 'second']],
    ).warnings;
  const same = 'Arms "off" and "on" are delivered the same text on 1 task, such as "second".';

  expect(chained({}, 'a record')).toEqual([]);
  expect(chained({}, '')).toEqual([same]);
  expect(chained(null, '')).toEqual([expect.stringContaining('1 run followed a run that has no score'), same]);
});
