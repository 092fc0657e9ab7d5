import { expect, test } from 'vitest';
import { wireSchema } from '../../../core/provider.ts';
import { answering, failureFrom } from './model-server.ts';

test.each(wireSchema.options)('%s sends no maxLength, but keeps an argument of that name', async (wire) => {
  const properties = { path: { type: 'string', maxLength: 4096 }, maxLength: { type: 'number' } };
  const tools = [{ name: 'read', description: 'Reads it', inputSchema: { type: 'object', properties } }];
  const { endpoint, requests } = await answering({ status: 500 }, wire);
  await failureFrom(endpoint, { tools });
  expect(JSON.stringify(requests[0]?.body)).toContain('{"path":{"type":"string"},"maxLength":{"type":"number"}}');
});
