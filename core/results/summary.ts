import { agentFacts, agentTitle, describeRelaunches } from '../agents/describe.ts';
import { type Block, list, paragraph, section, table } from '../render/document.ts';
import { toMarkdown } from '../render/markdown.ts';
import type { Run } from '../run.ts';
import type { Score } from '../score.ts';

const rounded = (value: number): number => Number(value.toFixed(4));

/** The page that a person reads first. */
export function summaryOf(run: Run): string {
  const checks = table(run.checks, [
    ['Check', ({ id }) => id, 'left'],
    ['Status', ({ status }) => status, 'left'],
    ['Earned', ({ earned, weight }) => `${rounded(earned)} of ${weight}`],
    ['Detail', ({ detail }) => detail, 'left'],
  ]);
  return toMarkdown([
    ...section(run.task.name, factsOf(run)),
    ...section('Checks', checks),
    ...section('Flags', list(run.flags.map(({ kind, path, detail }) => `${kind} ${path ?? ''}: ${detail}`))),
    ...section('Lessons', list(run.lessons.map(({ text }) => text))),
    ...section(
      'Files',
      list([
        "diff.patch has the agent's changes.",
        run.parent?.kind === 'regrade'
          ? `The conversation is in the folder of ${run.parent.id}.`
          : 'trajectory.json has the conversation.',
        'checks/ has what each check printed, and events.jsonl all that happened.',
        'task.tar.gz holds the task, with its hidden tests and its solution.',
      ]),
      paragraph('Load this folder with: proctor import FOLDER'),
    ),
  ]);
}

function factsOf(run: Run): Block[] {
  const { id, spec, parent, experiment, provenance, usage, error } = run;
  const { inputTokens, outputTokens } = usage;
  const facts: [string, string | null | undefined | false][] = [
    ['State', run.state],
    ['Score', scoreOf(run.score)],
    ['Stopped', run.stopReason && `${run.stopReason}: ${run.stopDetail}`],
    ['Error', error && `${error.source}: ${error.message}`],
    ['Agent', agentTitle(spec.agent)],
    ...agentFacts(spec.agent).map(([name, fact]): [string, string | undefined] => [`Its ${name}`, fact]),
    ['Relaunched', describeRelaunches(run.relaunches)],
    ['Model', spec.model && `${spec.model}${provenance.scripted ? ' (scripted)' : ''}`],
    ['Harness', spec.harness],
    ['Assisted by', run.assisted.join(', ')],
    ['Parent', parent && `a ${parent.kind} of ${parent.id}`],
    [
      'Experiment',
      experiment &&
        `${experiment.id}, arm ${experiment.arm}, repeat ${experiment.repeat}${experiment.round ? `, round ${experiment.round}` : ''}`,
    ],
    ['Turns', String(usage.turns)],
    ['Tokens', inputTokens !== null && outputTokens !== null && `${inputTokens} in, ${outputTokens} out`],
    ['Cost', usage.usd === null ? 'unknown' : `${rounded(usage.usd)} USD`],
    ['Working time', `${usage.workingSeconds.toFixed(1)} s`],
    ['Sandbox', [provenance.backend, provenance.image].filter(Boolean).join(', ')],
    ['Ended', run.endedAt?.slice(0, 10)],
  ];
  return table(
    facts.filter(([, value]) => value),
    [
      ['Run', ([name]) => name, 'left'],
      [id, ([, value]) => String(value), 'left'],
    ],
  );
}

function scoreOf(score: Score | null): string {
  if (!score || score.possible === 0) return 'none';
  return `${rounded(score.earned)} of ${rounded(score.possible)}${score.percent === null ? ', partial' : ''}`;
}
