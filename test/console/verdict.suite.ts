import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { servers } from '../support/servers.js';
import { KEYS } from '../support/service.js';
import { startStoreProxy } from '../support/store-proxy.js';
import { until } from '../support/until.js';
import { button, shows, submitDialog, violations } from './browser.js';
import type { useConsoleFixture } from './fixture.js';

const FULL = process.env.FAULTS === 'full';
const portIn = (address: string) => Number(/:(\d+)/.exec(address)![1]);
const verdictOn = (page: Page) => page.getByRole('region', { name: 'Is it us or them?' });

/** The fixture's service must have a worker. */
export function verdictSuite(fixture: ReturnType<typeof useConsoleFixture>) {
  it('names the part that is stopped or hangs, on an open page and a fresh one, with no made-up figure', async (test) => {
    const { service } = fixture;
    const [mongo, kafka] = await Promise.all(
      [servers.mongodbUrl, servers.brokers[0]].map((it) => startStoreProxy(portIn(it))),
    );
    const env = {
      CALLBACKD_MONGODB_URL: `mongodb://${mongo.address}/${service.prefix}?directConnection=true`,
      CALLBACKD_KAFKA_BROKERS: kafka.address,
    };
    const instance = await service.another({ role: FULL ? 'all' : 'api', env });
    test.onTestFinished(() => instance.kill().then(() => [mongo, kafka].forEach((proxy) => proxy.close())));
    const page = await fixture.visit(test, '/', { on: instance });

    const outages: [string, RegExp, begin: () => unknown, end: () => unknown][] = [
      ['MongoDB hangs', /It’s us: MongoDB is unavailable/, () => mongo.become('hung'), () => mongo.become('up')],
      [
        'MongoDB is stopped',
        /It’s us: MongoDB is unavailable/,
        () => mongo.become('stopped'),
        () => mongo.become('up'),
      ],
      ['Kafka hangs', /It’s us: Kafka is unavailable/, () => kafka.become('hung'), () => kafka.become('up')],
      ['Kafka is stopped', /It’s us: Kafka is unavailable/, () => kafka.become('stopped'), () => kafka.become('up')],
      [
        'callbackd hangs',
        /It’s us: callbackd is not answering/,
        () => instance.signal('SIGSTOP'),
        () => instance.signal('SIGCONT'),
      ],
      ['callbackd is stopped', /It’s us: callbackd is not answering/, () => instance.kill(), () => instance.start()],
    ];
    for (const [name, verdict, begin, end] of FULL ? outages : outages.slice(0, 1)) {
      await shows(verdictOn(page), /All is well|It’s them/);
      const showsInTime = async (on: Page, action: () => unknown) => {
        const startedAt = Date.now();
        await action();
        await shows(verdictOn(on), verdict);
        if (FULL) expect.soft(Date.now() - startedAt, name).toBeLessThan(10_000);
        expect(await on.getByRole('main').innerText()).not.toMatch(
          name.startsWith('Kafka') ? /workers? running/ : /\d of \d|workers? running/,
        );
      };
      await showsInTime(page, begin);
      // Without the service there is no page to load.
      if (!name.startsWith('callbackd')) {
        const fresh = await page.context().newPage();
        await showsInTime(fresh, () => fresh.goto(instance.url));
        await fresh.close();
      }
      if (FULL) await end();
    }
  }, 600_000);

  it("shows a pause on every page, and does not let an open dialog end a colleague's later pause", async (test) => {
    const { api } = fixture.service;
    test.onTestFinished(() => api.post('/v1/resume'));
    const page = await fixture.visit(test, '/', { key: KEYS.operate });
    await submitDialog(page, 'Pause everything');
    await shows(verdictOn(page), /It’s us: all sending is paused/);
    await page.getByRole('link', { name: 'Tenants' }).click();
    const banner = page.getByRole('region', { name: 'Pause' });
    await shows(banner, /by CALLBACKD_API_KEY_OPERATE on /);
    expect(await violations(page)).toEqual([]);

    await button(page, 'Resume everything').click();
    await api.post('/v1/resume');
    await api.post('/v1/pause');
    await shows(banner, /by CALLBACKD_API_KEY on /);
    const dialog = page.getByRole('dialog');
    await button(dialog, 'Resume everything').click();
    await shows(dialog, /by CALLBACKD_API_KEY_OPERATE on [^]*CALLBACKD_API_KEY has paused everything again/);
    await page.keyboard.press('Escape');

    await submitDialog(page, 'Resume everything');
    await banner.waitFor({ state: 'detached' });
    expect((await api.get('/v1/pause')).body.paused).toBe(false);
  });

  it('says why an endpoint was disabled, opens exactly its open callbacks, and resumes it', async (test) => {
    const { service, receiver } = fixture;
    const tenant = 'closed';
    await service.api.put(`/v1/tenants/${tenant}/endpoints/ledger`, { url: receiver.url('/closed', 410) });
    await service.produce(...Array.from({ length: 10 }, (_, n) => ({ id: `gone-${n}`, tenant, endpoint: 'ledger' })), {
      id: 'same-host',
      tenant,
      url: receiver.url('/open'),
      delay: '1h',
    });
    const page = await fixture.visit(test, `/destinations?state=disabled&q=${tenant}`);
    await until(async () => (await service.api.get(`/v1/tenants/${tenant}/endpoints/ledger`)).body.disabled);
    // The delay lets the worker hear of the disabling.
    await service.produce({ id: 'waits', tenant, endpoint: 'ledger', delay: '2s' });

    await page.getByRole('link', { name: '1 open callbacks' }).click();
    await shows(page.getByRole('table', { name: 'Callbacks' }), /waits/);
    expect(await page.getByRole('table', { name: 'Callbacks' }).getByRole('link').count()).toBe(1);
    await page.goBack();
    await page.getByRole('link', { name: 'See why, and resume' }).click();
    await shows(page.getByRole('main'), /callbackd disabled this endpoint[^]*410 Gone ten times in a row/);

    receiver.url('/closed', 200);
    await submitDialog(page, 'Resume');
    expect(await service.outcome({ id: 'waits', tenant })).toMatchObject({ status: 'delivered' });
  });
}
