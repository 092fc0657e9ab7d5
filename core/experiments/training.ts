import { z } from 'zod';
import { dig, parseJson, stringOf } from '../json.ts';
import { limits } from '../limits.ts';
import { quote } from '../parse.ts';
import { failureOfStatus } from '../schedules/alerts.ts';
import { type ExperimentStatus, obey } from './status.ts';

export const trainingSchema = z.object({
  arm: z.string(),
  round: z.int().describe('The round whose groups the trainer is given'),
  last: z.int().describe("The position of that round's last cell, when the trainer was first asked"),
  leftOut: z.array(z.int()).describe('The positions of those that had no score then'),
  asks: z.int(),
  faults: z.int().describe('In a row'),
  error: z.string().nullable().describe('Of the last ask'),
  dueAt: z.iso.datetime().describe('When it is asked next'),
});
/** A checkpoint that the trainer owes. */
export type Training = z.infer<typeof trainingSchema>;

export type Setback = { kind: 'working'; seconds: number | null } | { kind: 'failed'; error: string; mayPass: boolean };
export type TrainerAnswer = { kind: 'trained'; model: string } | Setback;

const longestWaitSeconds = { own: 300, asked: 3600 };

export function unsetToken(name: string): string {
  return `the service cannot read ${name}; start it with that set, and named in PROCTOR_ALLOW_ENV`;
}

/** What it says is stored and shown, and a server may quote the `token` that it was sent. */
export function readTrainerAnswer(
  { status, retryAfter, text }: { status: number; retryAfter?: unknown; text: string },
  token?: string,
): TrainerAnswer {
  if (status === 202) return { kind: 'working', seconds: /^\d+$/.test(String(retryAfter)) ? Number(retryAfter) : null };
  const field = (name: string): string => {
    const value = stringOf(dig(parseJson(text), name)).trim();
    return token ? value.replaceAll(token, '[token]') : value;
  };
  const [model, said] = [field('model'), field('error')];
  if (status === 200 && model) return { kind: 'trained', model };
  const failure = failureOfStatus(status);
  const error = `the trainer answered ${status}${failure ? '' : ', which is neither 202 nor 200 with a "model"'}`;
  return { kind: 'failed', error: said ? `${error}: ${quote(said, 300)}` : error, mayPass: failure?.mayPass ?? false };
}

export function trainingOf({ trainings = [] }: ExperimentStatus, arm: string): Training | undefined {
  return trainings.find((training) => training.arm === arm);
}

/** Null takes the arm's away. */
export function withTraining(status: ExperimentStatus, arm: string, training: Training | null): ExperimentStatus {
  const others = (status.trainings ?? []).filter((each) => each.arm !== arm);
  return { ...status, trainings: training ? [...others, training] : others };
}

export function secondsUntilAsk(status: ExperimentStatus, arm: string, now: Date): number {
  const dueAt = trainingOf(status, arm)?.dueAt;
  return dueAt ? Math.max(0, Date.parse(dueAt) - now.getTime()) / 1000 : 0;
}

/** Says when to ask again. A failure that will not pass by itself pauses the experiment, whose rounds are paid for. */
export function afterSetback(
  status: ExperimentStatus,
  training: Training,
  setback: Setback,
  now: Date,
): ExperimentStatus {
  const { arm, round } = training;
  const later = (seconds: number, faults: number, error: string | null): ExperimentStatus => {
    const dueAt = new Date(now.getTime() + seconds * 1000).toISOString();
    return withTraining(status, arm, { ...training, asks: training.asks + 1, faults, error, dueAt });
  };
  const backOff = (times: number): number => Math.min(2 ** times, longestWaitSeconds.own);
  if (setback.kind === 'working')
    return later(Math.max(1, Math.min(setback.seconds ?? backOff(training.asks), longestWaitSeconds.asked)), 0, null);

  const { error, mayPass } = setback;
  const faults = training.faults + 1;
  if (mayPass && faults < limits.trainerAttempts) return later(backOff(training.faults), faults, error);
  return pauseForTrainer(later(0, 0, error), { arm, round }, error, now);
}

export function pauseForTrainer(
  status: ExperimentStatus,
  { arm, round }: Pick<Training, 'arm' | 'round'>,
  cause: string,
  now: Date,
): ExperimentStatus {
  const reason = `arm ${quote(arm)} has no checkpoint from round ${round}: ${cause}`;
  return obey(status, { name: 'pause', pause: { by: 'trainer', reason } }, now);
}
