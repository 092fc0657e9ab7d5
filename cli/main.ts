import { Command, CommanderError } from 'commander';
import { InputError, messageOf } from '../core/errors.ts';
import { version } from '../infra/package-root.ts';
import { addAgents } from './commands/agents.ts';
import { addAnalyze } from './commands/analyze.ts';
import { addArtifacts } from './commands/artifacts.ts';
import { addCancel } from './commands/cancel.ts';
import { addCompare } from './commands/compare.ts';
import { addDemo } from './commands/demo.ts';
import { addDiff } from './commands/diff.ts';
import { addDoctor } from './commands/doctor.ts';
import { addEvents } from './commands/events.ts';
import { addExperiment } from './commands/experiment.ts';
import { addExperiments } from './commands/experiments.ts';
import { addExport } from './commands/export.ts';
import { addFindings } from './commands/findings.ts';
import { addFork } from './commands/fork.ts';
import { addImport } from './commands/import.ts';
import { addIntervene } from './commands/intervene.ts';
import { addLeaderboard } from './commands/leaderboard.ts';
import { addLessons } from './commands/lessons.ts';
import { addPause } from './commands/pause.ts';
import { addPredictions } from './commands/predictions.ts';
import { addProviders } from './commands/providers.ts';
import { addRegrade } from './commands/regrade.ts';
import { addReport } from './commands/report.ts';
import { addResume } from './commands/resume.ts';
import { addRun } from './commands/run.ts';
import { addRuns } from './commands/runs.ts';
import { addSchedules } from './commands/schedules.ts';
import { addScoreByTurn } from './commands/score-by-turn.ts';
import { addServe } from './commands/serve.ts';
import { addShow } from './commands/show.ts';
import { addStatus } from './commands/status.ts';
import { addStop } from './commands/stop.ts';
import { addTasks } from './commands/tasks.ts';
import { addTrajectory } from './commands/trajectory.ts';
import { addValidate } from './commands/validate.ts';
import { exitCodes, note, output, print } from './output.ts';

const program = new Command('proctor')
  .description('Benchmarks coding agents, in runs that survive any crash.')
  .version(version)
  .option('--json', 'print one JSON document on stdout')
  .on('option:json', () => {
    output.json = true;
  })
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .exitOverride();

const commands = [
  [addDemo, addDoctor, addRun],
  [addRuns, addShow, addEvents, addDiff, addArtifacts, addLessons, addScoreByTurn],
  [addPause, addResume, addIntervene, addCancel, addFork, addRegrade],
  [addExperiment, addExperiments, addReport, addCompare, addLeaderboard, addAnalyze, addSchedules],
  [addExport, addImport],
  [addTasks, addFindings, addValidate, addTrajectory, addPredictions, addAgents, addProviders],
  [addServe, addStatus, addStop],
];
for (const add of commands.flat()) add(program);

// A reader that has had enough, such as `head`, is no failure.
process.stdout.on('error', () => process.exit());
// Nor may progress that nobody reads cut short a stop or a clean-up.
process.stderr.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === 0) process.exit(0);
  process.exitCode = isUsage || error instanceof InputError ? exitCodes.badInput : exitCodes.infrastructure;
  const message =
    isUsage && error.code === 'commander.help' ? 'name a command' : messageOf(error).replace(/^error: /, '');
  note(`proctor: ${message}`);
  if (output.json) print({ error: { message, exitCode: process.exitCode } }, () => '');
}
