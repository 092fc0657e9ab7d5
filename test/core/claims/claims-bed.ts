import { approvalOf } from '../../../core/claims/approval.ts';
import { citeReport } from '../../../core/claims/cited-report.ts';
import { parseClaimsFile } from '../../../core/claims/claims-file.ts';
import { evaluate } from '../../../core/claims/evaluate.ts';

export const report = {
  id: 'exp-1',
  name: 'upgrade',
  final: true,
  ledger: { planned: 4, scored: 4 },
  warnings: [],
  arms: [
    { name: 'old', mean: 0.25, interval: [0.1, 0.4], pooled: null },
    { name: 'new, "v1.5"', mean: 0.5, interval: [0.3, 0.7], pooled: null },
  ],
  study: {
    verdict: 'higher',
    'a.b': 7,
    counts: [1, 2],
    ledger: [1, 2].flatMap((round) => ['a', 'b'].map((task) => ({ round, task, label: `${task}${round}` }))),
  },
};

export const claim = { text: 'It scores {value}.', figure: 'arms[0].mean' };

export function fileOf(claims, more = {}) {
  return parseClaimsFile({ reports: { main: { file: 'r.json' } }, claims, ...more }, 'c.yaml');
}

export function evaluated(claims, content: object = report, more = {}) {
  return evaluate(fileOf(claims, more), new Map([['main', citeReport(content, 'r.json')]]));
}

export function approved(one, content: object = report) {
  const approval = approvalOf(fileOf({ one }).claims[0], citeReport(content, 'r.json').head.digest);
  return { ...one, status: 'approved', approval };
}
