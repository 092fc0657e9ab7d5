import { count } from '../../render/figures.ts';
import type { Evidence, Trial } from '../study.ts';
import type { HarvestFacts, MemoryFacts } from './observe.ts';
import { type Deliveries, laterTasks, sameDeliveries } from './same-deliveries.ts';
import type { MemoryFindings } from './shapes.ts';

type MemoryEvidence = Evidence<MemoryFacts, HarvestFacts>;

export function warningsOf(evidence: MemoryEvidence, { tasks }: MemoryFindings): string[] {
  const { trials, arms, chains } = evidence;
  const say = (some: readonly unknown[], noun: string, rest: string): string[] =>
    some.length > 0 ? [`${count(some.length, noun)} ${rest}`] : [];
  const facts = trials.flatMap((trial) => trial.facts ?? []);
  const later = laterTasks(chains);
  return [
    ...say(
      facts.filter(({ isExamined }) => !isExamined),
      'run',
      'could not be examined, as a matcher took too long or the work was too large.',
    ),
    ...say(
      facts.filter(({ isIdle }) => isIdle),
      'run',
      'changed no file. That avoids every option, and lowers the rate.',
    ),
    ...say(
      trials.filter(({ followUp }) => followUp && !followUp.facts),
      'harvest',
      'failed, and passed nothing on.',
    ),
    ...say(
      trials.filter(({ followUp }) => followUp?.facts?.isAnswered === false),
      'harvest',
      "got no answer: the model did not call its tool, or the run did not fit the model's window.",
    ),
    ...say(afterBrokenLinks(evidence), 'run', 'followed a run that has no score, and so got no records from it.'),
    ...sameDeliveries(arms, tasks.filter(({ task }) => later.has(task)).map(deliveriesOf), tasks.length),
  ];
}

function deliveriesOf({ task, arms }: MemoryFindings['tasks'][number]): Deliveries {
  return {
    task,
    textFor(arm) {
      const texts = arms.find(({ name }) => name === arm.name)?.delivered ?? [];
      return texts.length > 0 ? JSON.stringify(texts.toSorted()) : null;
    },
  };
}

/** The scored runs with memory whose chain has an earlier run that was not scored. */
function afterBrokenLinks({ trials, chains = [] }: MemoryEvidence): Trial<MemoryFacts, HarvestFacts>[] {
  const broken = trials.filter(({ standing }) => standing !== 'scored' && standing !== 'pending');
  return trials.filter(({ task, arm, repeat, followUp }) => {
    const chain = chains.find((names) => names.includes(task)) ?? [];
    const earlier = chain.slice(0, chain.indexOf(task));
    return (
      followUp && broken.some((other) => other.arm === arm && other.repeat === repeat && earlier.includes(other.task))
    );
  });
}
