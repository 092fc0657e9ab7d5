import { type Client, WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';
import type { SignalName } from '../../core/signals.ts';
import { type ExperimentRef, type RunInput, runQueue, workflowTaskTimeout } from '../../core/steps.ts';
import { callTemporal } from './call-temporal.ts';

/** The workflows of an installation's runs and experiments, as seen from outside. */
export class RunWorkflows {
  constructor(
    private readonly client: Client,
    private readonly installation: string,
  ) {}

  /** Does nothing if the workflow is running already. With `cancelled`, the new one only ends the run. */
  async start(runId: string, cancelled = false): Promise<void> {
    const args: [RunInput] = [{ runId, ...(cancelled && { cancelled }) }];
    const options = { workflowId: runId, taskQueue: runQueue(this.installation), args, workflowTaskTimeout } as const;
    await callTemporal(
      this.client,
      () => this.client.workflow.start('run', options),
      WorkflowExecutionAlreadyStartedError,
    );
  }

  /** Has the experiment's workflow look at what is stored, and starts one if none is running. */
  async wakeExperiment(experimentId: string): Promise<void> {
    const args: [ExperimentRef] = [{ experimentId }];
    const options = {
      workflowId: experimentId,
      taskQueue: runQueue(this.installation),
      args,
      workflowTaskTimeout,
    } as const;
    await callTemporal(
      this.client,
      () => this.client.workflow.signalWithStart('experiment', { ...options, signal: 'wake' }),
      WorkflowExecutionAlreadyStartedError,
    );
  }

  /** Says whether there was a running workflow to take it. */
  async signal(runId: string, name: SignalName | 'wake' | 'stranded', ...body: [] | [object]): Promise<boolean> {
    const sent = (): Promise<void> => this.client.workflow.getHandle(runId).signal(name, ...body);
    return (await callTemporal(this.client, sent, WorkflowNotFoundError)) !== null;
  }

  async cancel(runId: string): Promise<void> {
    await callTemporal(this.client, () => this.client.workflow.getHandle(runId).cancel(), WorkflowNotFoundError);
  }

  /** Temporal's word for it, such as RUNNING or TERMINATED; null if Temporal knows of no such workflow. */
  async statusOf(runId: string): Promise<string | null> {
    const described = await callTemporal(
      this.client,
      () => this.client.workflow.getHandle(runId).describe(),
      WorkflowNotFoundError,
    );
    return described?.status.name ?? null;
  }
}
