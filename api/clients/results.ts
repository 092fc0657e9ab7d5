import type { Http } from './http.ts';

export class ResultsClient {
  constructor(readonly http: Http) {}
}
