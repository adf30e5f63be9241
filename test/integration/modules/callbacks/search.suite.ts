import { beforeAll, describe, expect, it } from 'vitest';
import { callbackPageSchema } from '../../../../src/modules/callbacks/callbacks.schemas.js';
import { until } from '../../../support/until.js';
import { expectProblem, checkedBody, receiver, service } from '../shared-service.js';

// These callbacks are dated on a day long past, which keeps them apart from those of the other suites.
const DAY = Date.parse('2024-05-01T00:00:00Z');
const list = async (query: string) => {
  const bounded = query.includes('to=') ? query : `${query}&to=2024-05-02`;
  return checkedBody(callbackPageSchema, await service.api.get(`/v1/callbacks?${bounded}`));
};
const ids = async (query: string) => (await list(query)).items.map(({ id }) => id).join(' ');

describe.concurrent('GET /v1/callbacks', () => {
  beforeAll(async () => {
    const [good, gone] = [receiver.url('/found'), receiver.url('/found-gone', 410)];
    const deliverAt = Date.now() + 3_600_000;
    const requests = [
      { id: 's1', tenant: 'ann', reference: 'r1', type: 'paid', url: good },
      { id: 's2', tenant: 'ann', reference: 'r1', type: 'refunded', url: gone },
      { id: 's3', tenant: 'bob', reference: 'r2', type: 'paid', url: gone },
      { id: 's4', tenant: 'bob', reference: 's1', url: good.replace('127.0.0.1', 'localhost') },
      { id: 's5', tenant: '$ne', reference: '{"$gt":""}', url: good },
    ];
    const messages = requests.map((request, hour) => ({
      value: JSON.stringify({ ...request, body: {} }),
      timestamp: String(DAY + hour * 3_600_000),
    }));
    await service.topics.send('requested', messages);
    await service.produce({ id: 's6', tenant: 'ann', url: good, body: {}, deliverAt });
    await Promise.all(requests.map(({ id }) => service.outcome(id)));
    await until(() => ids('id=s6&to=2999-01-01'));
  });

  it.each([
    ['', 's5 s4 s3 s2 s1'],
    ['tenant=ann', 's2 s1'],
    ['tenant=&type=', 's5 s4 s3 s2 s1'],
    ['tenant=ANN', 's2 s1'],
    ['reference=r1', 's2 s1'],
    ['type=paid', 's3 s1'],
    ['status=failed', 's3 s2'],
    ['status=Failed,+delivered&tenant=bob', 's4 s3'],
    ['status=failed&status=delivered&tenant=bob', 's4 s3'],
    ['status=open&tenant=ann&to=2999-01-01', 's6'],
    ['host=LOCALHOST', 's4'],
    ['host=localhost:1', ''],
    ['host=127.0.0.1&tenant=bob&type=paid', 's3'],
    ['id=s1', 's1'],
    ['id=s1&tenant=bob', ''],
    ['q=s1', 's4 s1'],
    ['q=+r2%0A', 's3'],
    ['from=2024-05-01T01:00:00Z&to=2024-05-01T03:00:00Z', 's3 s2'],
    ['from=2024-05-01T11:00:00+08:00', 's5 s4'],
    [`from=${DAY / 1000 + 1}&tenant=ann`, 's2'],
    ['endedFrom=2024-06-01&tenant=ann', 's2 s1'],
    ['endedTo=2024-06-01', ''],
    ['urlHost=localhost', ''],
    ['endpoint=none', ''],
    ['q=2', 's3 s2'],
    ['tenant=$ne', 's5'],
    ['reference={"$gt":""}', 's5'],
    ['reference=.*', ''],
  ])('finds by ?%s', async (query, found) => expect(await ids(query)).toBe(found));

  it("corrects a tenant's case only if no tenant has the name as it was typed", async () => {
    await service.api.put('/v1/tenants/Bob', {});
    expect([await ids('tenant=BOB'), await ids('tenant=Bob')]).toEqual(['s4 s3', '']);
    const registered = async (q: string) => (await service.api.get(`/v1/tenants?q=${q}`)).body.items;
    expect([await registered('bOB'), await registered('b.b')]).toMatchObject([[{ id: 'Bob' }], []]);
  });

  it('finds by what a receiver knows: the webhook id, and its own address', async () => {
    const { webhookId, requestedAt } = await service.outcome('s3');
    expect((await list(`webhookId=${webhookId}`)).items).toMatchObject([{ id: 's3', requestedAt, reason: 'gone' }]);
    expect(await ids(`q=${webhookId}`)).toBe('s3');
    expect(await ids(`host=http://localhost:${receiver.port}/found`)).toBe('s4');
  });

  it.each([
    ['limit=2', ['s5 s4', 's3 s2', 's1']],
    ['limit=1&q=s1', ['s4', 's1']],
    ['limit=2&status=failed', ['s3 s2']],
  ])('pages through ?%s', async (query, expected) => {
    const pages: string[] = [];
    for (let cursor = ''; cursor !== null;) {
      const { items, next } = await list(`${query}&cursor=${cursor}`);
      pages.push(items.map(({ id }) => id).join(' '));
      cursor = next;
    }
    expect(pages).toEqual(expected);
  });

  it.each([
    ['tenant[$ne]=x', /tenant\[\$ne\]: is not known/],
    ['tenant=a&tenant=b', /tenant: must be one text/],
    ['refrence=r1', /refrence: is not known.*write reference/],
    ['status=done', /"done" is not a status/],
    ['status=rejected', /\/v1\/rejections/],
    ['from=2024-05-01 10:00', /no time zone/],
    ['from=2024-05-02&to=2024-05-01', /to: must be after from/],
    ['endedFrom=2024-05-02&endedTo=2024-05-01', /endedTo: must be after endedFrom/],
    ['visibleHosts=x', /visibleHosts: is not known/],
    ['limit=0', /limit: .*1 to 1000/],
    ['limit=1001', /limit: .*1 to 1000/],
    ['cursor=abc', /cursor/],
  ])('refuses ?%s', async (query, detail) =>
    expectProblem(await service.api.get(`/v1/callbacks?${query}`), 400, detail),
  );

  it.each([
    'tenant',
    'id',
    'reference',
    'type',
    'host',
    'webhookId',
    'q',
    'status',
    'from',
    'to',
    'endpoint',
    'urlHost',
    'endedFrom',
    'endedTo',
    'replay',
  ])("refuses a MongoDB operator in the %s of a replay's filter", async (field) => {
    const reply = await service.api.post('/v1/replays', { filter: { [field]: { $ne: null } }, dryRun: true });
    expectProblem(reply, 400, `filter.${field}`);
  });
});
