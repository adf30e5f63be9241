import { describe, expect, it } from 'vitest';
import {
  createdReplaySchema,
  replayPageSchema,
  replayProgressSchema,
  replaySchema,
} from '../../../../src/modules/replays/replays.schemas.js';
import { until } from '../../../support/until.js';
import { expectProblem, checkedBody, pathOf, receiver, service, useService } from '../shared-service.js';
import '../erasures/erasures.suite.js';

useService();

const start = async (options) =>
  checkedBody(createdReplaySchema, await service.api.post('/v1/replays', options), options.dryRun ? 200 : 202);
const show = async (id: string) => checkedBody(replayProgressSchema, await service.api.get(`/v1/replays/${id}`));
const showUntil = (id: string, holds) => until(async () => [await show(id)].find(holds), { everyMs: 100 });
const completed = (id: string) => showUntil(id, ({ status }) => status === 'completed');
const outcomes = (tenant: string, round: number) =>
  new Map(service.outcomes.filter((it) => it.tenant === tenant && it.round === round).map((it) => [it.id, it]));
const ended = (tenant: string, round: number, count: number) => until(() => outcomes(tenant, round).size >= count);

/** Fails `count` callbacks at /TENANT/old, and returns the body of a replay that sends them to /TENANT/new. */
async function outage(tenant: string, count: number) {
  const url = receiver.url(`/${tenant}/old`, 410);
  const requests = Array.from({ length: count }, (_, n) => ({ id: `${n}`, tenant, url: `${url}?n=${n}`, body: {} }));
  await service.produce(...requests);
  await ended(tenant, 1, count);
  return { filter: { tenant, status: 'failed' }, rewriteUrl: { from: url, to: receiver.url(`/${tenant}/new`) } };
}

describe.concurrent('a replay', () => {
  it('counts in a dry run, then sends what matches to the new address, at its pace', async () => {
    const options = await outage('paced', 20);
    await service.produce(
      { id: 'fine', tenant: 'paced', url: receiver.url('/paced/fine'), body: {} },
      { id: 'elsewhere', tenant: 'paced', url: receiver.url('/paced/elsewhere', 410, 200), body: {} },
    );
    await ended('paced', 1, 22);

    const dry = await start({ ...options, dryRun: true });
    expect(dry).toMatchObject({ status: 'dry_run', matched: 21, rewritten: 20, queued: 0 });
    expect(dry.sample[0]).toMatchObject({ id: 'elsewhere', newUrl: null });
    expect(dry.sample[1].newUrl).toBe(dry.sample[1].url.replace('/old', '/new'));

    const startedAt = Date.now();
    const { id } = await start({ ...options, ratePerSecond: 10 });
    expect(await completed(id)).toMatchObject({ matched: 21, queued: 21, skipped: 0 });
    await ended('paced', 2, 21);
    const sent = receiver.at('/paced/new');
    expect(sent.map(({ url }) => url).sort()).toEqual(
      receiver
        .at('/paced/old')
        .map(({ url }) => url.replace('old', 'new'))
        .sort(),
    );
    sent.forEach(({ at }, index) => expect(at - startedAt).toBeGreaterThanOrEqual(index * 100));
    expect([receiver.at('/paced/fine').length, receiver.at('/paced/elsewhere').length]).toEqual([1, 2]);
    expect(await show(dry.id)).toMatchObject({ status: 'dry_run', queued: 0 });
  });

  it('sends no more than its dry run showed, which says what will be skipped and why', async () => {
    const tenant = 'shown';
    const url = receiver.url('/shown/old', 410);
    const { filter } = await outage(tenant, 2);
    await service.produce({ id: 'late', tenant, url, body: {}, expiresAt: Date.now() - 1000 });
    await ended(tenant, 1, 3);
    const dry = await start({ filter: { tenant: 'SHOWN', status: 'failed,expired' }, dryRun: true });
    expect(dry).toMatchObject({
      filter: { tenant },
      matched: 3,
      skipped: 1,
      skipReasons: { expired: 1 },
      overlapping: [],
    });

    await service.produce({ id: 'since', tenant, url, body: {} });
    await ended(tenant, 1, 4);
    const { id } = await start({ filter: { ...dry.filter, replay: dry.id } });
    expect(await completed(id)).toMatchObject({ matched: 3, queued: 2, skipReasons: { expired: 1 } });
    await ended(tenant, 2, 2);
    expect(new Set(outcomes(tenant, 2).keys())).toEqual(new Set(['0', '1']));

    // These have been replayed, so their URLs are read from their requests, and the last one's from its state.
    const rewriteUrl = { from: url, to: receiver.url('/shown/new') };
    expect(await start({ filter, rewriteUrl, dryRun: true })).toMatchObject({ matched: 3, rewritten: 3 });
    await service.api.put('/v1/tenants/shown', {});
    await service.api.delete('/v1/tenants/shown');
    expect(await start({ filter, rewriteUrl, dryRun: true })).toMatchObject({
      skipReasons: { tenant_removed: 3 },
      rewritten: 0,
    });
  });

  it('is named by the dry run of another that has some of its callbacks, and says that a pause holds them', async () => {
    const { filter } = await outage('covered', 4);
    await service.api.post('/v1/tenants/covered/pause');
    const { id } = await start({ filter, ratePerSecond: 0.01 });
    expect(await showUntil(id, ({ waitingFor }) => waitingFor)).toMatchObject({ queued: 1, waitingFor: 'resume' });
    expect(await start({ filter, dryRun: true })).toMatchObject({ matched: 3, overlapping: [{ id, shared: 3 }] });
    await service.api.delete(`/v1/replays/${id}`);
    expect(await start({ filter, dryRun: true })).toMatchObject({ overlapping: [] });
  });

  it('can be stopped, and queues nothing more afterwards', async () => {
    const options = await outage('stopped', 200);
    const { id } = await start({ ...options, ratePerSecond: 5 });
    await showUntil(id, ({ queued }) => queued >= 2);
    const stopped = checkedBody(replaySchema, await service.api.delete(`/v1/replays/${id}`));
    expect(stopped.status).toBe('stopped');
    expect(stopped.queued).toBeLessThan(200);
    await ended('stopped', 2, stopped.queued);

    // The callbacks that it did not reach are still failed, and a second replay finds exactly those.
    const rest = await start({ ...options, ratePerSecond: 1000 });
    expect(await completed(rest.id)).toMatchObject({ queued: 200 - stopped.queued });
    await ended('stopped', 2, 200);
    expect(receiver.at('/stopped/new')).toHaveLength(200);
    expect((await service.api.delete(`/v1/replays/${id}`)).body).toEqual(stopped);
    expect((await service.api.delete(`/v1/replays/${rest.id}`)).body.status).toBe('completed');
  });

  it('takes only what failed unless a status is named, and never brings a scheduled callback forward', async () => {
    const tenant = 'named';
    const { rewriteUrl } = await outage(tenant, 1);
    const request = (id: string, delay?: string) => ({
      id,
      tenant,
      url: receiver.url(`/named/${id}`),
      body: {},
      delay,
    });
    await service.produce(request('delivered'), request('cancelled', '1h'), {
      action: 'cancel',
      tenant,
      id: 'cancelled',
    });
    await service.produce({ ...request('scheduled', '1h'), url: rewriteUrl.from });
    await ended(tenant, 1, 3);
    const scheduled = async () => (await service.api.get(pathOf('scheduled', tenant))).body;
    const nextAttemptAt = await until(async () => (await scheduled()).nextAttemptAt);

    const unnamed = await start({ filter: { tenant } });
    expect(unnamed).toMatchObject({ matched: 1, filter: { status: ['failed'] }, sample: [{ id: '0' }] });
    expect(await start({ filter: { tenant, status: 'open' } })).toMatchObject({ matched: 0 });

    await start({ filter: { tenant, status: 'open,cancelled,delivered' }, rewriteUrl });
    await ended(tenant, 2, 3);
    await until(async () => (await scheduled()).url === rewriteUrl.to);
    expect(await scheduled()).toMatchObject({ status: 'scheduled', nextAttemptAt, totalAttempts: 0 });
    expect([receiver.at('/named/delivered').length, receiver.at('/named/cancelled').length]).toEqual([2, 1]);
  });

  it('sends each callback once when replays overlap, even though every new round fails at once', async () => {
    const { filter } = await outage('rivals', 20);
    const options = { filter, ratePerSecond: 5 };
    const together = await Promise.all([start(options), start(options)]);
    await ended('rivals', 2, 1);
    const late = await start({ filter });
    for (const { id } of [...together, late]) await completed(id);
    await ended('rivals', 2, 20);

    // Each of these follows the replays' commands in its partition, so it is applied after them.
    const ids = [...outcomes('rivals', 2).keys()];
    const url = receiver.url('/rivals/last');
    await Promise.all(ids.map((id) => service.api.post(pathOf(id, 'rivals', 'retry'), { url })));
    await receiver.received('/rivals/last', 20);
    expect(receiver.at('/rivals/old')).toHaveLength(40);
  });

  it('sends a callback again that failed in an earlier replay, once that replay has ended', async () => {
    const { filter } = await outage('twice', 2);
    for (const round of [2, 3]) {
      expect(await completed((await start({ filter })).id)).toMatchObject({ queued: 2 });
      await ended('twice', round, 2);
    }
  });

  it('does not resend a callback that is delivered while its retry command is waiting', async () => {
    const tenant = 'raced';
    let acknowledge;
    const held = new Promise((resolve) => (acknowledge = () => resolve(200)));
    await service.produce({ id: 'slow', tenant, url: receiver.url('/raced', () => held), body: {}, timeout: '60s' });
    await until(async () => (await service.api.get('/v1/callbacks?tenant=raced')).body.items.length > 0);

    const { id } = await start({ filter: { tenant, status: 'open' } });
    expect(await completed(id)).toMatchObject({ queued: 1 });
    acknowledge();
    const { state } = await until(() => service.db.collection('states').findOne({ tenant, 'state.commands.id': id }));
    expect(state).toMatchObject({ status: 'delivered', round: 1, totalAttempts: 1 });
  });

  it('stores the password of a new URL only encrypted, and stops if no key decrypts it', async () => {
    const { filter, rewriteUrl } = await outage('sealed', 3);
    const to = rewriteUrl.to.replace('//', '//ann:hunter2@');
    const { id } = await start({ filter, rewriteUrl: { ...rewriteUrl, to }, ratePerSecond: 0.01 });
    const [{ headers }] = await receiver.received('/sealed/new');
    expect(headers.authorization).toBe(`Basic ${btoa('ann:hunter2')}`);
    const replays = service.db.collection('replays');
    const { _id, ...stored } = await replays.findOne({ _id: id });
    expect(stored.unsent).toHaveLength(1);
    expect(JSON.stringify(stored)).not.toContain('hunter2');
    expect((await show(id)).rewriteUrl.to).toBe(to.replace('hunter2', '***'));
    await service.api.delete(`/v1/replays/${id}`);

    // The encryption is bound to the replay's id, so a copy under another id acts as if the key were lost.
    const copy = `rpl_${'0'.repeat(24)}`;
    await replays.insertOne({ ...stored, _id: copy });
    const ended = await showUntil(copy, ({ status }) => status !== 'running');
    expect(ended).toMatchObject({ status: 'stopped', queued: 1, rewriteUrl: { to: '***' } });
  });

  it('starts once for an Idempotency-Key', async () => {
    const options = await outage('keyed', 3);
    const post = (body, key = 'outage-1') =>
      service.api.request('POST', '/v1/replays', body, { 'idempotency-key': key });
    expect((await post({ ...options, dryRun: true })).status).toBe(200);
    const replies = await Promise.all([post(options), post(options), post(options), post(options, '"outage-1"')]);
    const ids = replies.map((reply) => checkedBody(createdReplaySchema, reply, 202).id);
    expect(new Set(ids).size).toBe(1);
    await completed(ids[0]);

    const respelled = { ratePerSecond: 100, rewriteUrl: options.rewriteUrl, filter: { tenant: 'keyed' } };
    expect((await post(respelled)).body).toMatchObject({ id: ids[0], status: 'completed', sample: { length: 3 } });
    expectProblem(await post({ filter: { tenant: 'other' } }), 409, /another body/);
    expectProblem(await post(options, ''), 400, /idempotency-key: is empty/);
    expect(await service.db.collection('replays').countDocuments({ 'filter.tenant': 'keyed' })).toBe(2);
  });

  it.each([
    [{}, /filter: is required/],
    [{ filter: { tennant: 'x' } }, /filter.tennant: is not known/],
    [{ filter: { tenant: '' } }, /filter.tenant: must not be empty/],
    [{ filter: { replay: 'rpl_0' } }, /filter.replay: is not the id of a replay/],
    [{ filter: {}, dryrun: true }, /dryrun: is not known.*write dryRun/],
    [{ filter: {}, dryRun: 'false' }, /dryRun/],
    [{ filter: {}, ratePerSecond: 0 }, /ratePerSecond/],
    [{ filter: {}, rewriteUrl: { from: 'old.example', to: 'https://new.example' } }, /rewriteUrl.from/],
    [{ filter: {}, rewriteUrl: { from: 'https://old.example', to: 'https://' } }, /rewriteUrl.to/],
    [{ filter: {}, rewriteUrl: { from: 'https://old.example', to: 'https://a:***@new.example' } }, /masked/],
    [{ filter: {}, rewriteUrl: { from: 'https://old.example', to: 'https://new.example/?token=***' } }, /masked/],
  ])('refuses %j', async (options, detail) =>
    expectProblem(await service.api.post('/v1/replays', options), 400, detail),
  );

  it('answers 404 for an unknown id', async () => {
    expectProblem(await service.api.get('/v1/replays/rpl_0'), 404);
    expectProblem(await service.api.delete('/v1/replays/rpl_0'), 404);
  });
});

describe('replays', () => {
  it('are listed newest first, without dry runs', async () => {
    const options = { filter: { tenant: 'nobody', from: '2024-05-01' } };
    const [older, , newer] = [await start(options), await start({ ...options, dryRun: true }), await start(options)];
    expect(newer).toMatchObject({ status: 'completed', matched: 0, filter: { from: '2024-05-01T00:00:00.000Z' } });
    const first = checkedBody(replayPageSchema, await service.api.get('/v1/replays?limit=1'));
    const second = checkedBody(replayPageSchema, await service.api.get(`/v1/replays?limit=1&cursor=${first.next}`));
    expect([first.items[0].id, second.items[0].id]).toEqual([newer.id, older.id]);
  });

  it('go on after a restart, send each callback once, and skip what was erased meanwhile', async () => {
    // A replay stores its callbacks in pages, and this many fill more than one.
    const count = 1200;
    const [options, api] = await Promise.all([
      outage('restart', count),
      service.another({ role: 'api' }).then((it) => it.api),
    ]);
    const { id, sample } = await start({ ...options, ratePerSecond: 200 });
    await showUntil(id, ({ queued }) => queued >= 20);
    expect(await service.stop()).toBe(0);

    const { body: halted } = await api.get(`/v1/replays/${id}`);
    expect(halted.status).toBe('running');
    const erasure = (await api.post('/v1/erasures', { filter: { tenant: 'restart', id: sample[0].id } })).body;
    expect(erasure).toMatchObject({ status: 'running', matched: 1, erased: 0 });
    // This spares the test the seconds after which a replay counts as stalled, and a worker as gone.
    await service.db.collection('replays').updateOne({ _id: id }, { $inc: { advancedAt: -60_000 } });
    await service.db.collection('workers').deleteMany();
    expect((await api.get(`/v1/replays/${id}`)).body.waitingFor).toBe('worker');
    expect((await api.delete(pathOf(sample[0].id, 'restart'))).status).toBe(200);
    // The last batch of commands is still stored as unsent. It goes out again after the restart, and must not apply twice.
    expect((await service.db.collection('replays').findOne({ _id: id }))?.unsent.length).toBeGreaterThan(0);
    await service.start();

    expect(await completed(id)).toMatchObject({ matched: count, queued: count - 1, skipReasons: { erased: 1 } });
    await until(async () => (await api.get(`/v1/erasures/${erasure.id}`)).body.status === 'completed');
    await ended('restart', 2, count - 1);
    const sent = receiver.at('/restart/new').map(({ url }) => url);
    expect([sent.length, new Set(sent).size, outcomes('restart', 3).size]).toEqual([count - 1, count - 1, 0]);
    expect(await service.db.collection('replayPages').countDocuments({ replay: id, members: { $exists: true } })).toBe(
      0,
    );

    const first = (await api.get(`/v1/callbacks?replay=${id}&limit=700`)).body;
    const second = (await api.get(`/v1/callbacks?replay=${id}&limit=700&cursor=${first.next}`)).body;
    expect([first.items.length, second.items.length, second.next]).toEqual([700, 500, null]);
    expect(new Set([...first.items, ...second.items].map((it) => it.id)).size).toBe(count);
    expect((await api.get(`/v1/callbacks?replay=${id}&status=failed`)).body.items).toMatchObject([{ erased: true }]);
  });
});
