import type { Command } from 'commander';

type Entry = [name: string, description: string, load: () => Promise<{ define(command: Command): void }>];

/** Every command, under its heading in the help. Loading them all would take longer than most of them do. */
export const commandList: Record<string, Entry[]> = {
  Start: [
    ['demo', 'run the bundled example on a scripted model; it needs no key', () => import('./commands/demo.ts')],
    ['doctor', 'check that runs can work here, and say how to mend what cannot', () => import('./commands/doctor.ts')],
    ['run', 'upload task folders, run an agent on each, and print the scores', () => import('./commands/run.ts')],
    ['dashboard', 'print the link that signs you in to the dashboard', () => import('./commands/dashboard.ts')],
  ],
  'Look at runs': [
    ['runs', 'list runs, newest first', () => import('./commands/runs.ts')],
    ['show', 'show a run, with its checks and score', () => import('./commands/show.ts')],
    ['events', "print a run's log; --json gives every event in full", () => import('./commands/events.ts')],
    ['diff', "print the agent's changes as a patch", () => import('./commands/diff.ts')],
    [
      'artifacts',
      "save the artifacts that a run's task declares, as a tar file",
      () => import('./commands/artifacts.ts'),
    ],
    ['lessons', "print a run's lessons.md", () => import('./commands/lessons.ts')],
    [
      'score-by-turn',
      "grade each of an ended run's snapshots, and show when each check was won or lost",
      () => import('./commands/score-by-turn.ts'),
    ],
  ],
  'Steer runs': [
    [
      'pause',
      "stop a run's clock and free its place, once the call in flight is done",
      () => import('./commands/pause.ts'),
    ],
    ['resume', 'go on with a paused run', () => import('./commands/resume.ts')],
    [
      'intervene',
      "send a message to the agent's next turn; the run is then marked as assisted",
      () => import('./commands/intervene.ts'),
    ],
    ['cancel', 'end a run without grading it, and remove its sandboxes', () => import('./commands/cancel.ts')],
    [
      'fork',
      'start a new run from the conversation and the files as they were after a turn',
      () => import('./commands/fork.ts'),
    ],
    [
      'regrade',
      "grade an ended run's work again, with no model call, and show which checks changed",
      () => import('./commands/regrade.ts'),
    ],
  ],
  Decide: [
    [
      'experiment',
      'run tasks × arms × repeats, and print which arm is better',
      () => import('./commands/experiment.ts'),
    ],
    ['experiments', 'list experiments, and pause, retry or extend one', () => import('./commands/experiments.ts')],
    ['report', "print an experiment's verdict and the evidence for it", () => import('./commands/report.ts')],
    ['compare', 'compare two sets of runs, or the plans of two runs', () => import('./commands/compare.ts')],
    [
      'leaderboard',
      'rank set-ups over the tasks that they share, and on each task',
      () => import('./commands/leaderboard.ts'),
    ],
    ['analyze', "report on another harness's results; needs no service", () => import('./commands/analyze.ts')],
    ['schedules', 'run an experiment every night, and hear of regressions', () => import('./commands/schedules.ts')],
    ['claims', 'tie statements to figures in reports, and publish the approved', () => import('./commands/claims.ts')],
  ],
  'Tasks, agents and models': [
    ['tasks', 'store, list, inspect, make and import tasks', () => import('./commands/tasks.ts')],
    [
      'findings',
      'have a read-only reviewer hunt for defects in a repository, and make tasks of those that it can show',
      () => import('./commands/findings.ts'),
    ],
    [
      'validate',
      'check that tasks pass their solution, and cannot be passed without one',
      () => import('./commands/validate.ts'),
    ],
    ['agents', 'store what command agents bring', () => import('./commands/agents.ts')],
    ['providers', 'register model endpoints, and set prices', () => import('./commands/providers.ts')],
  ],
  'Move results': [
    [
      'export',
      "write ended runs as result folders, which hold their tasks' hidden tests and solutions",
      () => import('./commands/export.ts'),
    ],
    [
      'import',
      'store runs that were exported, and leave alone those that are here already',
      () => import('./commands/import.ts'),
    ],
    [
      'trajectory',
      "print a run in ATIF, the format of Harbor's trajectories",
      () => import('./commands/trajectory.ts'),
    ],
    ['predictions', "grade and export SWE-bench's predictions", () => import('./commands/predictions.ts')],
  ],
  Operate: [
    ['serve', 'run the whole service in the foreground', () => import('./commands/serve.ts')],
    [
      'worker',
      'run one more worker in the foreground, on the Postgres and Temporal of a service',
      () => import('./commands/worker.ts'),
    ],
    ['tokens', 'let a colleague or a program read, and nothing more', () => import('./commands/tokens.ts')],
    [
      'prune',
      "free old runs' snapshots, and the images that Proctor made for them; transcripts and scores stay",
      () => import('./commands/prune.ts'),
    ],
    ['status', 'say whether the service is running, and where', () => import('./commands/status.ts')],
    ['stop', 'end the service; unfinished runs go on when it next starts', () => import('./commands/stop.ts')],
  ],
};
