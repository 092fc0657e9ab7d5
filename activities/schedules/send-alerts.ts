import {
  afterAttempt,
  type DeliveryFailure,
  failureOfStatus,
  payloadOf,
  secondsUntilRetry,
} from '../../core/schedules/alerts.ts';
import type { Alert } from '../../core/schedules/night.ts';
import type { NightRef } from '../../core/steps.ts';
import { changeNight, findNight, findSchedule } from '../../db/schedules.ts';
import type { Dependencies } from '../context.ts';
import { postJson } from '../post-json.ts';

const answerSeconds = 10;

const unreadable = { error: 'its URL was stored under another PROCTOR_SECRET; set the webhook again', mayPass: false };

/** Tries each alert that waits, in order. Gives the seconds until the next try, or null if none is needed. */
export async function sendAlerts({ db, sealer }: Dependencies, { nightId }: NightRef): Promise<number | null> {
  const night = await findNight(db, nightId);
  if (!night) return null;
  const webhook = (await findSchedule(db, night.schedule))?.webhook;
  const url = webhook && sealer?.open(webhook.sealedUrl);
  for (const alert of night.alerts.filter(({ delivery }) => delivery === 'pending')) {
    const tried: Alert = webhook
      ? afterAttempt(alert, url ? await deliver(url, payloadOf(night, alert)) : unreadable)
      : { ...alert, delivery: 'none' };
    await changeNight(db, nightId, (stored) => ({
      ...stored,
      alerts: stored.alerts.map((other) => (other.id === alert.id ? tried : other)),
    }));
    if (tried.delivery === 'pending') return secondsUntilRetry(tried);
  }
  return null;
}

/** Only a status or a code is kept, since an error's message or an answer's body may quote the URL. */
async function deliver(url: string, payload: object): Promise<DeliveryFailure | null> {
  const answer = await postJson(url, payload, { seconds: answerSeconds });
  return typeof answer === 'string' ? { error: `it ${answer}`, mayPass: true } : failureOfStatus(answer.status);
}
