import type { Imported } from '../../core/results/format.ts';
import type { Http } from './http.ts';

export class ResultsClient {
  constructor(private readonly http: Http) {}

  /** `notSecret` names host variables and providers, with commas between them. */
  async export(id: string, notSecret?: string): Promise<Buffer> {
    const body = await this.http.send('GET', ['runs', id, 'export'], { query: { public: notSecret } });
    const bytes = await body.arrayBuffer().catch((cause) => Promise.reject(this.http.unreachable(cause)));
    return Buffer.from(bytes);
  }

  import(archive: Buffer): Promise<Imported> {
    return this.http.json('POST', ['runs', 'import'], { body: archive });
  }
}
