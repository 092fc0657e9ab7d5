import type { NewReadToken, ReadToken } from '../../core/read-tokens.ts';
import type { Page } from '../shapes.ts';
import type { Http } from './http.ts';

export class TokensClient {
  constructor(private readonly http: Http) {}

  add(name: string): Promise<NewReadToken> {
    return this.http.json('POST', ['tokens'], { body: { name } });
  }

  list(): Promise<Page<ReadToken>> {
    return this.http.json('GET', ['tokens']);
  }

  remove(name: string): Promise<ReadToken> {
    return this.http.json('DELETE', ['tokens', name]);
  }
}
