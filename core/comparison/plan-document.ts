import { type Document, list, paragraph, section, table } from '../render/document.ts';
import { count, dollars, percent, seconds, whole } from '../render/figures.ts';
import type { Effort, PlanComparison, Share } from './plan-comparison.ts';
import { type Side, sides } from './plan-matching.ts';

export function planDocument(comparison: PlanComparison): Document {
  const { task, rows, differences } = comparison;
  const runOf = (side: Side): string => {
    const { id, state, score } = comparison[side];
    const result = typeof score?.percent === 'number' ? `scored ${percent(score.percent / 100)}` : `${state}, no score`;
    return `the ${side} is ${id} (${result})`;
  };
  const efforts = (part: 'overhead' | 'total'): string[] => sides.map((side) => effortOf(comparison[side][part]));
  const [overhead, total] = [efforts('overhead'), efforts('total')];
  const lines = [
    ...rows.map(({ baseline, candidate }) => [baseline, candidate].flatMap(cellsOf)),
    ['(no subtask)', overhead[0], '(no subtask)', overhead[1]],
    ['(all)', total[0], '(all)', total[1]],
  ];
  const titles = ['Baseline', 'Took', 'Candidate', 'Took'];
  const reasons = rows.flatMap(({ baseline, candidate, reason }) =>
    reason ? `${idsOf(baseline)} and ${idsOf(candidate)}: ${reason}` : [],
  );
  return [
    paragraph(`On ${task}, ${sides.map(runOf).join(' and ')}. ${matcherOf(comparison)}`),
    ...table(
      lines,
      titles.map((title, at) => [title, (line) => line[at] ?? '', 'left']),
    ),
    ...section('Why they match', list(reasons)),
    ...section('The runs also differ', list(differences)),
  ];
}

function cellsOf(share: Share | null): string[] {
  if (!share) return ['(none)', ''];
  const subtasks = share.subtasks.map(({ id, outcome, rescued }) => `${id} (${outcome}${rescued ? ', rescued' : ''})`);
  return [subtasks.join(', '), effortOf(share)];
}

function idsOf(share: Share | null): string {
  return share?.subtasks.map(({ id }) => id).join(' + ') ?? '';
}

export function effortOf({ turns, tokens, seconds: time, usd }: Effort): string {
  const parts = [count(turns, 'turn'), tokens === null ? null : `${whole(tokens)} tokens`, seconds(time), dollars(usd)];
  return parts.filter(Boolean).join(', ');
}

export function matcherOf({ matcher }: PlanComparison): string {
  if (!matcher) return 'Their plans are the same.';
  const { model, scripted, usage } = matcher;
  const cost = usage.usd === null ? '' : `, for ${dollars(usage.usd)}`;
  return `The matches are model-labelled, by ${model}${scripted ? ' (scripted)' : ''} in ${count(usage.calls, 'call')}${cost}.`;
}
