import type { Trainer } from '../../core/experiments/spec.ts';
import { readTrainerAnswer, type TrainerAnswer, unsetToken } from '../../core/experiments/training.ts';
import type { HostVariables } from '../../core/tasks/host-variables.ts';
import { postJson } from '../post-json.ts';

const answerSeconds = 60;

export async function postToTrainer(
  { url, tokenEnv }: Trainer,
  hostVariables: HostVariables,
  key: string,
  body: object,
): Promise<TrainerAnswer> {
  const token = tokenEnv && hostVariables.get(tokenEnv)?.trim();
  if (tokenEnv && !token) return { kind: 'failed', error: unsetToken(tokenEnv), mayPass: false };
  const headers = { 'idempotency-key': key, ...(token && { authorization: `Bearer ${token}` }) };
  const answer = await postJson(url, body, { seconds: answerSeconds, headers });
  if (typeof answer === 'string') return { kind: 'failed', error: `the trainer ${answer}`, mayPass: true };
  return readTrainerAnswer({ ...answer, retryAfter: answer.headers['retry-after'] }, token);
}
