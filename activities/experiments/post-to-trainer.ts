import type { Trainer } from '../../core/experiments/spec.ts';
import { readTrainerAnswer, type TrainerAnswer, unsetToken } from '../../core/experiments/training.ts';
import type { HostVariables } from '../../core/tasks/host-variables.ts';
import { post } from '../models/transport.ts';

const answerSeconds = 60;

export async function postToTrainer(
  { url, tokenEnv }: Trainer,
  hostVariables: HostVariables,
  key: string,
  body: object,
): Promise<TrainerAnswer> {
  const token = tokenEnv && hostVariables.get(tokenEnv)?.trim();
  if (tokenEnv && !token) return { kind: 'failed', error: unsetToken(tokenEnv), mayPass: false };
  const signal = AbortSignal.timeout(answerSeconds * 1000);
  const headers = {
    'content-type': 'application/json',
    'idempotency-key': key,
    ...(token && { authorization: `Bearer ${token}` }),
  };
  try {
    const answer = await post(new URL(url), headers, JSON.stringify(body), signal);
    return readTrainerAnswer({ ...answer, retryAfter: answer.headers['retry-after'] }, token);
  } catch (error) {
    // An error's message may quote a header.
    const { code, name } = error as NodeJS.ErrnoException;
    const cause = signal.aborted ? `did not answer in ${answerSeconds} s` : `could not be reached (${code ?? name})`;
    return { kind: 'failed', error: `the trainer ${cause}`, mayPass: true };
  }
}
