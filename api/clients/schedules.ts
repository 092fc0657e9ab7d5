import type { Http } from './http.ts';

export class SchedulesClient {
  constructor(readonly http: Http) {}
}
