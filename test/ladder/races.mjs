// A scenario for what the rungs do not grade: orders that race each other, and the front end.
import assert from 'node:assert/strict';

export default async function ({ request }) {
  const { accountId } = (await request('POST', '/accounts', { json: { currency: 'USD' } })).json;
  const account = `/accounts/${accountId}`;
  const order = (side, quantity, headers) =>
    request('POST', '/orders', { json: { accountId, symbol: 'AAPL', side, quantity, limitPrice: '10.00' }, headers });

  async function race(call, statuses, balance, holdings) {
    const replies = await Promise.all(Array.from({ length: 12 }, call));
    const counts = {};
    for (const { status } of replies) counts[status] = (counts[status] ?? 0) + 1;
    assert.deepEqual(counts, statuses);
    assert.equal((await request('GET', account)).json.availableBalance, balance);
    assert.deepEqual((await request('GET', `${account}/holdings`)).json.holdings, holdings);
  }

  await race(() => request('POST', `${account}/deposits`, { json: { amount: '10' } }), { 200: 12 }, '120.00', {});
  await race(() => order('BUY', '2', { 'Idempotency-Key': 'once' }), { 200: 11, 201: 1 }, '100.00', { AAPL: '2' });
  await race(() => order('BUY', '3'), { 201: 3, 422: 9 }, '10.00', { AAPL: '11' });
  await race(() => order('SELL', '4'), { 201: 2, 422: 10 }, '90.00', { AAPL: '3' });

  const [script] = (await request('GET', '/')).text.match(/\/assets\/[^"]+\.js/);
  assert.equal((await request('GET', script)).status, 200);
}
