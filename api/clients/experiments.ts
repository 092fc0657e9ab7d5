import type { Http } from './http.ts';

export class ExperimentsClient {
  constructor(readonly http: Http) {}
}
