import type { Experiment, ShownCell } from '../../core/experiments/experiment.ts';
import type { Preview } from '../../core/experiments/preview.ts';
import type { Reading } from '../../core/experiments/reading.ts';
import type { ExperimentReport } from '../../core/experiments/report.ts';
import type { ExperimentSpecInput, Extension, Retry } from '../../core/experiments/spec.ts';
import type { Page } from '../shapes.ts';
import type { Http, Query } from './http.ts';
import type { AnswerBody } from './transport.ts';

/** Wherever it takes an id, it also takes a name, for the newest experiment that has it. */
export class ExperimentsClient {
  constructor(private readonly http: Http) {}

  submit(spec: ExperimentSpecInput, query: { pilot?: number } = {}): Promise<Experiment> {
    return this.http.json('POST', ['experiments'], { body: spec, query });
  }

  /** `unsent` are the digests of agents' folders that have not been uploaded. */
  preview(spec: ExperimentSpecInput, unsent: readonly string[] = []): Promise<Preview> {
    const query = { dryRun: true, unsent: unsent.join(',') || undefined };
    return this.http.json('POST', ['experiments'], { body: spec, query });
  }

  list(query: Query = {}): Promise<Page<Experiment>> {
    return this.http.json('GET', ['experiments'], { query });
  }

  get(id: string): Promise<Experiment> {
    return this.http.json('GET', ['experiments', id]);
  }

  cells(id: string, query: Query = {}): Promise<Page<ShownCell>> {
    return this.http.json('GET', ['experiments', id, 'cells'], { query });
  }

  report(id: string, query: Reading = {}): Promise<ExperimentReport> {
    return this.http.json('GET', ['experiments', id, 'report'], { query });
  }

  /** JSON Lines. */
  groups(id: string, query: Query = {}): Promise<AnswerBody> {
    return this.http.send('GET', ['experiments', id, 'groups'], { query });
  }

  control(id: string, command: 'pause' | 'resume' | 'cancel'): Promise<Experiment> {
    return this.http.json('POST', ['experiments', id, command]);
  }

  retry(id: string, body: Retry = {}): Promise<Experiment> {
    return this.http.json('POST', ['experiments', id, 'retry'], { body });
  }

  extend(id: string, body: Extension): Promise<Experiment> {
    return this.http.json('POST', ['experiments', id, 'extend'], { body });
  }
}
