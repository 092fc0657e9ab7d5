import type { RunError } from '../core/events.ts';
import type { Progress, RunRef, Step, TurnRef } from '../core/steps.ts';
import { Attempts } from './attempts.ts';
import { admit, findWorker, recordFailure, recordScore, restart } from './bookkeeping.ts';
import type { Dependencies, StepContext } from './context.ts';
import { prepare } from './environment/prepare.ts';
import { experimentActivities } from './experiments/index.ts';
import { alignWithExperiment } from './experiments/membership.ts';
import { checkMerge, mergeWave } from './harness/merging.ts';
import { adoptPlan, startPlanning } from './harness/planning.ts';
import { offerRescue, startWave } from './harness/waves.ts';
import { OpenRun } from './open-run.ts';
import { runCheck } from './oracle/run-check.ts';
import { startGrading } from './oracle/start-grading.ts';
import { freeIdlePlace } from './places.ts';
import { recordSignal } from './record-signal.ts';
import { removeSandboxes } from './run-sandboxes.ts';
import { nightActivities } from './schedules/index.ts';
import { askAgent } from './session/ask-agent.ts';
import { compactContext } from './session/compact-context.ts';
import { judgeProgress } from './session/judge-progress.ts';
import { runTools } from './session/run-tools.ts';
import { startSession } from './session/start-session.ts';
import { superviseAgent } from './session/supervise-agent.ts';
import { recover, toFailure } from './setbacks.ts';

type Work<Input, Value> = (context: StepContext, input: Input) => Value | Promise<Value>;
type Activity<Input, Value> = (input: Input) => Promise<Value>;

export type Activities = ReturnType<ActivityHost['activities']>;

/** Turns the steps of a run into Temporal activities, and keeps the runs that they work on open. */
export class ActivityHost {
  private readonly attempts = new Attempts();
  private readonly runs = new Map<string, OpenRun>();
  private isWindingDown = false;

  constructor(private readonly dependencies: Dependencies) {}

  // The return type is left to inference, so that this list is the only one.
  activities() {
    return {
      admit: this.step('sandbox', admit),
      findWorker: this.activity(findWorker),
      prepare: this.step('sandbox', prepare),
      startPlanning: this.activity(startPlanning),
      adoptPlan: this.activity(adoptPlan),
      startWave: this.step('sandbox', startWave),
      startSession: this.step('sandbox', startSession),
      takeTurn: (ref: TurnRef) => this.takeTurn(ref),
      superviseAgent: this.step('sandbox', superviseAgent),
      compactContext: this.step('provider', compactContext),
      judgeProgress: this.step('provider', judgeProgress),
      offerRescue: this.step('sandbox', offerRescue),
      mergeWave: this.step('sandbox', mergeWave),
      checkMerge: this.step('sandbox', checkMerge),
      startGrading: this.step('oracle', startGrading),
      runCheck: this.step('oracle', runCheck),
      cleanUp: this.activity((context) => this.cleanUp(context), 'cleanUp'),
      restart: this.activity(restart),
      recordSignal: this.activity(recordSignal),
      alignWithExperiment: this.activity(alignWithExperiment),
      recordFailure: this.activity(recordFailure),
      recordScore: this.activity(recordScore),
      ...experimentActivities(this.dependencies),
      ...nightActivities(this.dependencies),
    };
  }

  /** Lets go of all work but model calls, which are paid for. Commands run on in their sandboxes. */
  async windDown(): Promise<void> {
    this.isWindingDown = true;
    await this.attempts.end((work) => !/^(askAgent|compactContext|judgeProgress|superviseAgent)\//.test(work.step));
  }

  async close(): Promise<void> {
    await Promise.all([...this.runs.values()].map((run) => run.letGo()));
  }

  /** Two steps, each committed by itself. As two activities they would make a turn a third slower. */
  private async takeTurn(ref: TurnRef): Promise<Step<Progress>> {
    const asked = await this.step('provider', askAgent)(ref);
    if (asked.status !== 'done' || asked.value !== 'continue') return asked;
    return this.isWindingDown ? { status: 'retry', seconds: 1 } : this.step('sandbox', runTools)(ref);
  }

  /** An activity whose faults are recorded and tried again, and in the end blamed on `source`. */
  private step<Input extends RunRef, Value>(
    source: RunError['source'],
    work: (context: StepContext, input: Input) => Promise<Step<Value>>,
  ): Activity<Input, Step<Value>> {
    const guarded: Work<Input, Step<Value>> = (context, input) =>
      context.run.during(
        () => work(context, input).catch((error) => recover(context, source, error)),
        () => freeIdlePlace(context),
      );
    return this.activity(guarded, work.name);
  }

  private activity<Input extends RunRef, Value>(work: Work<Input, Value>, name = work.name): Activity<Input, Value> {
    return (input) => {
      const step = stepName(name, input);
      return this.attempts.join(input.runId, step, async (signal) => {
        try {
          const run = await this.open(input.runId);
          return await work(this.contextOf(run, step, signal), input);
        } catch (error) {
          throw toFailure(error);
        } finally {
          if (this.runs.get(input.runId)?.log.status.outcome) this.runs.delete(input.runId);
        }
      });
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

  private async open(id: string): Promise<OpenRun> {
    const { db, snapshotsFolder } = this.dependencies;
    const opened = this.runs.get(id) ?? (await OpenRun.open(db, snapshotsFolder, id));
    // Another activity may have opened the run meanwhile, and both must share one.
    const run = this.runs.get(id) ?? opened;
    this.runs.set(id, run);
    await run.log.refresh();
    return run;
  }

  private async cleanUp(context: StepContext): Promise<void> {
    // An attempt that timed out just before a cancellation has no successor to end its work.
    await this.attempts.end(({ runId, step }) => runId === context.run.id && step !== context.step);
    await context.run.letGo();
    await removeSandboxes(context);
  }
}

/** Such as `runTools/main/7`. */
function stepName(work: string, input: RunRef): string {
  const { wave, session, turn, snapshot, check, name, id }: Record<string, unknown> = { ...input };
  const parts = [work, wave, session, turn, snapshot, check, name, id];
  return parts.filter((part) => part !== undefined).join('/');
}
