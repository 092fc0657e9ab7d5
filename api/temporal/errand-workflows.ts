import { randomUUID } from 'node:crypto';
import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { type Answers, type Errands, unsettled } from '../../core/errands.ts';
import { messageOf, UnavailableError } from '../../core/errors.ts';
import { runQueue, workflowTaskTimeout } from '../../core/steps.ts';
import type { Database } from '../../db/database.ts';
import { livingWorkers } from '../../db/workers.ts';
import { callTemporal } from './call-temporal.ts';

export class ErrandWorkflows {
  constructor(
    private readonly db: Database,
    private readonly client: Client,
    private readonly installation: string,
  ) {}

  /** Asks one worker, or else any. */
  async ask<Name extends keyof Errands>(
    name: Name,
    input: Parameters<Errands[Name]>[0],
    worker?: string,
  ): Promise<Answers[Name]> {
    const { db, client, installation } = this;
    if ((await livingWorkers(db)).length === 0)
      throw new UnavailableError('no worker is running; start one with: proctor worker');
    const workflowId = `errand-${randomUUID()}`;
    const options = { workflowId, taskQueue: runQueue(installation), workflowTaskTimeout } as const;
    const args = [name, input, worker];
    const start = (): Promise<unknown> =>
      client.workflow.start('errand', { ...options, args, workflowExecutionTimeout: '15 minutes' });
    await callTemporal(client, start, WorkflowExecutionAlreadyStartedError);
    const answer = await client.workflow.result(workflowId).catch((cause) => {
      throw new UnavailableError(`no worker answered (${messageOf(cause)}); try again shortly`, { cause });
    });
    return unsettled(answer);
  }
}
