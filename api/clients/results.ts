import type { Imported } from '../../core/results/format.ts';
import type { Http } from './http.ts';

export class ResultsClient {
  constructor(private readonly http: Http) {}

  /** `notSecret` names host variables and providers, with commas between them. */
  async export(id: string, notSecret?: string): Promise<Buffer> {
    return Buffer.from(await this.http.bytes(['runs', id, 'export'], { public: notSecret }));
  }

  import(archive: Uint8Array): Promise<Imported> {
    return this.http.json('POST', ['runs', 'import'], { body: archive });
  }
}
