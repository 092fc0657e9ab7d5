import type { Http } from './http.ts';

export class ComparisonsClient {
  constructor(readonly http: Http) {}
}
