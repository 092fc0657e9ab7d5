import type { Report } from '../../core/analysis/report.ts';
import type { Reading } from '../../core/experiments/reading.ts';
import type { Http } from './http.ts';

export class ExperimentsClient {
  constructor(private readonly http: Http) {}

  report(idOrName: string, query: Reading = {}): Promise<Report> {
    return this.http.json('GET', ['experiments', idOrName, 'report'], { query });
  }
}
