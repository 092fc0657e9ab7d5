import type { RunError } from '../core/events.ts';
import type { Score } from '../core/score.ts';
import {
  done,
  type Ending,
  hold,
  type Progress,
  type RunRef,
  type Step,
  type TurnRef,
  type Turns,
} from '../core/steps.ts';
import { Attempts, withHeartbeat } from './attempts.ts';
import { awakeMs } from './awake-clock.ts';
import { admit, findWorker, recordFailure, recordScore, restart } from './bookkeeping.ts';
import type { Dependencies, StepContext } from './context.ts';
import { prepare } from './environment/prepare.ts';
import { errandActivities } from './errands.ts';
import { experimentActivities } from './experiments/index.ts';
import { alignWithExperiment } from './experiments/membership.ts';
import { checkMerge, mergeWave } from './harness/merging.ts';
import { adoptPlan, startPlanning } from './harness/planning.ts';
import { offerRescue, startWave } from './harness/waves.ts';
import type { OpenRun } from './open-run.ts';
import { OpenRuns } from './open-runs.ts';
import { runCheck } from './oracle/run-check.ts';
import { startGrading } from './oracle/start-grading.ts';
import { freeIdlePlace, relocate } from './places.ts';
import { recordSignal } from './record-signal.ts';
import { removeSandboxes } from './run-sandboxes.ts';
import { nightActivities } from './schedules/index.ts';
import { askAgent, reachedTurn } from './session/ask-agent.ts';
import { compactContext } from './session/compact-context.ts';
import { judgeProgress } from './session/judge-progress.ts';
import { runTools } from './session/run-tools.ts';
import { startSession } from './session/start-session.ts';
import { superviseAgent } from './session/supervise-agent.ts';
import { recover, toFailure } from './setbacks.ts';

type Work<Input, Value> = (context: StepContext, input: Input) => Value | Promise<Value>;
type StepWork<Input, Value> = (context: StepContext, input: Input) => Promise<Step<Value>>;
type Activity<Input, Value> = (input: Input, log?: { isFresh: boolean }) => Promise<Value>;

export type Activities = ReturnType<ActivityHost['activities']>;

/** Turns that end within this time of the first's start share its activity, which would cost more than they do. */
const sharedMs = 2000;

/** Turns the steps of a run into Temporal activities. */
export class ActivityHost {
  readonly runs: OpenRuns;
  private readonly attempts = new Attempts();
  private isWindingDown = false;

  constructor(private readonly dependencies: Dependencies) {
    this.runs = new OpenRuns(dependencies);
  }

  // The return type is left to inference, so that this list is the only one.
  activities() {
    const ofRuns = {
      admit: this.step('sandbox', admit),
      relocate: this.activity(relocate),
      findWorker: this.activity(findWorker),
      prepare: this.stepHere('sandbox', prepare),
      startPlanning: this.activity(startPlanning),
      adoptPlan: this.activity(adoptPlan),
      startWave: this.stepHere('sandbox', startWave),
      startSession: this.stepHere('sandbox', startSession),
      takeTurns: (ref: TurnRef) => this.takeTurns(ref),
      superviseAgent: this.stepHere('sandbox', superviseAgent),
      compactContext: this.stepHere('provider', compactContext),
      judgeProgress: this.stepHere('provider', judgeProgress),
      offerRescue: this.stepHere('sandbox', offerRescue),
      mergeWave: this.stepHere('sandbox', mergeWave),
      checkMerge: this.stepHere('sandbox', checkMerge),
      startGrading: this.stepHere('oracle', startGrading),
      runCheck: this.stepHere('oracle', runCheck),
      endRun: this.activity((context, ending: Ending) => this.endRun(context, ending), 'endRun'),
      restart: this.activity(restart),
      recordSignal: this.activity(recordSignal),
      alignWithExperiment: this.activity(alignWithExperiment),
      recordFailure: this.activity(recordFailure),
      recordScore: this.activity(recordScore),
    };
    return {
      ...withHeartbeats(ofRuns),
      ...experimentActivities(this.dependencies),
      ...nightActivities(this.dependencies),
      ...errandActivities(this.dependencies),
    };
  }

  /** Lets go of all work but model calls, which are paid for. Commands run on in their sandboxes. */
  async windDown(): Promise<void> {
    this.isWindingDown = true;
    await this.attempts.end((work) => !/^(askAgent|compactContext|judgeProgress|superviseAgent)\//.test(work.step));
  }

  /** A turn is two steps, each committed by itself. */
  private async takeTurns(ref: TurnRef): Promise<Step<Turns>> {
    const end = awakeMs() + sharedMs;
    // Each step ends on a read of the log, or on an append, which only succeeds against the whole of it.
    const log = { isFresh: true };
    // An earlier attempt may have got further.
    for (let turn = await this.activity(reachedTurn)(ref); ; turn += 1) {
      let taken = await this.stepHere('provider', askAgent)({ ...ref, turn }, log);
      if (goesOn(taken) && this.isWindingDown) return { status: 'retry', seconds: 1 };
      if (goesOn(taken)) taken = await this.stepHere('sandbox', runTools)({ ...ref, turn }, log);
      if (taken.status !== 'done') return taken;
      if (!goesOn(taken) || awakeMs() > end || this.isWindingDown) return done({ turn, next: taken.value });
    }
  }

  /** A step that touches the run's sandboxes. It is held if the run has left this worker, which its workflow is about to learn. */
  private stepHere<Input extends RunRef, Value>(
    source: RunError['source'],
    work: StepWork<Input, Value>,
  ): Activity<Input, Step<Value>> {
    const ifHere: StepWork<Input, Value> = async (context, input) =>
      context.run.status.worker === context.worker ? work(context, input) : hold;
    return this.step(source, ifHere, work.name);
  }

  /** An activity whose faults are recorded and tried again, and in the end blamed on `source`. */
  private step<Input extends RunRef, Value>(
    source: RunError['source'],
    work: StepWork<Input, Value>,
    name = work.name,
  ): Activity<Input, Step<Value>> {
    const guarded: Work<Input, Step<Value>> = (context, input) =>
      context.run.during(
        () => work(context, input).catch((error) => recover(context, source, error)),
        () => freeIdlePlace(context),
      );
    return this.activity(guarded, name);
  }

  private activity<Input extends RunRef, Value>(work: Work<Input, Value>, name = work.name): Activity<Input, Value> {
    return (input, log) => {
      const step = stepName(name, input);
      return this.attempts.join(input.runId, step, (controller) =>
        this.runs
          .use(input.runId, controller, (run) => work(this.contextOf(run, step, controller.signal), input), log)
          .catch((error) => Promise.reject(toFailure(error)))
          .finally(this.dependencies.watcher.began(name)),
      );
    };
  }

  private contextOf(run: OpenRun, step: string, signal: AbortSignal): StepContext {
    const { imageSubstitutes = {} } = run.definition.provenance;
    return {
      ...{ ...this.dependencies, run, step, signal },
      backend: async (name) => (await this.dependencies.backend(name)).substituting(imageSubstitutes),
      isWindingDown: () => this.isWindingDown,
    };
  }

  private async endRun(context: StepContext, ending: Ending): Promise<Score | null> {
    // An attempt that timed out just before a cancellation has no successor to end its work.
    await this.attempts.end(({ runId, step }) => runId === context.run.id && step !== context.step);
    await context.run.letGo();
    await removeSandboxes(context);
    return recordScore(context, ending);
  }
}

function goesOn(step: Step<Progress>): boolean {
  return step.status === 'done' && step.value === 'continue';
}

function withHeartbeats<All extends Record<string, (input: never) => Promise<unknown>>>(activities: All): All {
  const beating = Object.entries(activities).map(([name, activity]) => [
    name,
    (input: never) => withHeartbeat(() => activity(input)),
  ]);
  return Object.fromEntries(beating);
}

/** Such as `runTools/main/7`. */
function stepName(work: string, input: RunRef): string {
  const { wave, session, turn, snapshot, check, name, id }: Record<string, unknown> = { ...input };
  const parts = [work, wave, session, turn, snapshot, check, name, id];
  return parts.filter((part) => part !== undefined).join('/');
}
