import { limits } from '../limits.ts';
import type { Alert, Night } from './night.ts';

const headlines = { failed: 'failed', regressed: 'regressed', gate: 'failed its gate', paused: 'is paused' };

/** Does nothing if the night has an alert for this occasion already. */
export function withAlert(night: Night, occasion: string, reasons: Alert['reasons'], summary: string): Night {
  const id = `${night.id}/${occasion}`;
  if (night.alerts.some((alert) => alert.id === id)) return night;
  const headline = new Intl.ListFormat('en-GB').format(reasons.map((reason) => headlines[reason]));
  const subject = `Proctor: night ${night.number} of ${night.schedule}${night.experiment ? ` (${night.experiment})` : ''}`;
  const text = `${subject} ${headline}.\n${summary}`;
  return { ...night, alerts: [...night.alerts, { id, reasons, text, delivery: 'pending', attempts: 0, error: null }] };
}

/** What the webhook is sent. Slack and its likes show `text` and ignore the rest. */
export function payloadOf({ alerts: _alerts, ...night }: Night, { id, reasons, text }: Alert): object {
  // A chat would take `<!channel>` or `@all` in a task's name or a provider's message for a call to everyone.
  return { id, reasons, text: text.replaceAll('<', '‹').replaceAll('@', '@\u2060'), night };
}

export interface DeliveryFailure {
  error: string;
  mayPass: boolean;
}

export function failureOfStatus(status: number): DeliveryFailure | null {
  if (status >= 200 && status < 300) return null;
  return { error: `it answered ${status}`, mayPass: status >= 500 || status === 408 || status === 429 };
}

export function afterAttempt(alert: Alert, failure: DeliveryFailure | null): Alert {
  const attempts = alert.attempts + 1;
  if (!failure) return { ...alert, attempts, delivery: 'delivered', error: null };
  const delivery = failure.mayPass && attempts < limits.webhookAttempts ? 'pending' : 'failed';
  return { ...alert, attempts, delivery, error: failure.error };
}

export function secondsUntilRetry({ attempts }: Alert): number {
  return 5 ** (attempts - 1);
}
