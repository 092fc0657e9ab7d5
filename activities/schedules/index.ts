import type { NightRef, ScheduleRef } from '../../core/steps.ts';
import { heartbeating } from '../attempts.ts';
import type { Dependencies } from '../context.ts';
import { type Review, reviewNight } from './review-night.ts';
import { sendAlerts } from './send-alerts.ts';
import { submitNight } from './submit-night.ts';

export interface NightActivities {
  submitNight(ref: ScheduleRef & NightRef): Promise<void>;
  reviewNight(ref: NightRef): Promise<Review>;
  sendAlerts(ref: NightRef): Promise<number | null>;
}

export function nightActivities(dependencies: Dependencies): NightActivities {
  return {
    submitNight: (ref) => heartbeating(() => submitNight(dependencies, ref)),
    reviewNight: (ref) => heartbeating(() => reviewNight(dependencies.db, ref)),
    sendAlerts: (ref) => heartbeating(() => sendAlerts(dependencies, ref)),
  };
}
