import './pipeline.css';
import { CircleCheck, CircleDashed, CircleDot, CircleMinus, CircleX } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Phase, phaseSchema } from '../../core/events.ts';
import { count } from '../../core/render/figures.ts';
import { formatScore } from '../../core/render/run-figures.ts';
import type { Run } from '../../core/run.ts';
import { isPlanned } from '../../core/run-spec.ts';

const looks = {
  done: [CircleCheck, 'good'],
  'under way': [CircleDot, 'accent'],
  'to come': [CircleDashed, 'neutral'],
  'not used': [CircleMinus, 'neutral'],
  'cut short': [CircleX, 'bad'],
} as const;
type Standing = keyof typeof looks;

function stagesOf(run: Run): [name: string, standing: Standing, note: string][] {
  const { spec, plan, checkpoints, checks, score, spent, stopReason, endedAt, error } = run;
  const order = phaseSchema.options;
  const at = (phase: Phase): Standing => {
    const ahead = order.indexOf(phase) - order.indexOf(run.phase);
    if (ahead < 0) return 'done';
    if (endedAt) return ahead === 0 ? 'cut short' : 'not used';
    return ahead === 0 && run.startedAt ? 'under way' : 'to come';
  };
  const wasStopped = !stopReason && (error !== null || run.state === 'cancelled') && at('dispatch') === 'done';
  const dispatch = run.parent?.kind === 'regrade' ? 'not used' : wasStopped ? 'cut short' : at('dispatch');
  const isOver = (phase: Phase): boolean => !['to come', 'under way'].includes(at(phase));
  const rescues = run.sessions.filter(({ kind }) => kind === 'rescue').length;
  const passed = checks.filter(({ status }) => status === 'PASS').length;
  const judged = `${checkpoints.total - checkpoints.offTrack} of ${count(checkpoints.total, 'checkpoint')} clear`;
  return [
    plan
      ? ['Plan', 'done', `${count(plan.subtasks.length, 'subtask')}, ${count(plan.waves.length, 'wave')}`]
      : isPlanned(spec)
        ? ['Plan', isOver('plan') ? 'cut short' : at('plan'), isOver('plan') ? 'no valid plan' : '']
        : ['Plan', 'not used', spec.harness],
    ['Dispatch', dispatch, [spent.turns > 0 && count(spent.turns, 'turn'), stopReason].filter(Boolean).join(', ')],
    checkpoints.total > 0
      ? ['Judge', isOver('dispatch') ? 'done' : at('dispatch'), judged]
      : ['Judge', spec.judge && !isOver('dispatch') ? 'to come' : 'not used', spec.judge ? 'no checkpoint' : 'off'],
    rescues > 0
      ? ['Rescue', run.phase === 'rescue' ? at('rescue') : 'done', count(rescues, 'session')]
      : ['Rescue', spec.rescue && !isOver('rescue') ? 'to come' : 'not used', spec.rescue ? 'not needed' : 'off'],
    [
      'Oracle',
      run.state === 'cancelled' ? 'not used' : at('oracle'),
      checks.length > 0 ? `${passed} of ${count(checks.length, 'check')} passed` : '',
    ],
    ['Score', score ? 'done' : endedAt ? 'not used' : at('score'), score ? formatScore(score) : ''],
  ];
}

export function Pipeline({ run }: { run: Run }): ReactNode {
  return (
    <ol className="pipeline" aria-label="Pipeline">
      {stagesOf(run).map(([name, standing, note]) => {
        const [Icon, look] = looks[standing];
        // A green tick beside the checks or the score would say that they passed.
        const fellShort = ['Oracle', 'Score'].includes(name) && run.score && !run.score.passed;
        const tone = standing === 'done' && fellShort ? 'warn' : look;
        return (
          <li key={name} data-tone={tone} aria-current={standing === 'under way' ? 'step' : undefined}>
            <Icon className="toned" role="img" aria-label={standing} />
            <strong>{name}</strong>
            <span className="muted clipped" title={note}>
              {note || standing}
            </span>
          </li>
        );
      })}
    </ol>
  );
}
