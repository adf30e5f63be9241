import { describe, expect, it } from 'vitest';
import { KEYS } from '../support/service.js';
import { until } from '../support/until.js';
import { submitDialog, button, CHROMIUM, shows, violations } from './browser.js';
import { useConsoleFixture } from './fixture.js';
import { verdictSuite } from './verdict.suite.js';

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe.runIf(CHROMIUM)("the console's three main tasks", { timeout: 180_000 }, () => {
  // The worker joins during the first test.
  const fixture = useConsoleFixture({ role: 'api' });

  it("lets whoever is on call tell our fault from a merchant's, and names the destination that fails", async (test) => {
    const { service, receiver } = fixture;
    const failing = { tenant: 'harbor', url: receiver.url('/harbor', 500), body: {}, ladder: ['3h'] };
    const healthy = { tenant: 'acme', url: receiver.url('/acme', 200), body: {} };
    await service.produce(...many(7, (n) => ({ ...failing, id: `h${n}` })), { ...healthy, id: 'a' });

    const page = await fixture.visit(test, '/', { key: KEYS.read });
    const verdict = page.getByRole('region', { name: 'Is it us or them?' });
    await shows(verdict, /It’s us: no worker is running[^]*Kafka holds [1-9]\d* records/);

    await service.another({ role: 'worker' });
    await shows(verdict, /It’s them: 1 destination is failing[^]*Nothing is overdue[^]*harbor/);
    const tiers = page.getByRole('list', { name: 'Tiers' }).getByRole('listitem');
    expect(await tiers.count()).toBe(10);
    await shows(tiers.last(), /^2h\s+7\s+waiting/);
    await tiers.last().getByRole('img', { name: 'on time' }).waitFor();

    const destinations = page.getByRole('table', { name: 'Destinations' });
    await shows(destinations, /harbor[^]*Failing[^]*HTTP 500[^]*7 of 7/);
    expect(await destinations.innerText()).not.toContain('acme');
    await destinations.getByRole('link', { name: /harbor/ }).click();
    await expect.poll(() => page.getByRole('row', { name: /Retrying/ }).count(), { timeout: 30_000 }).toBe(7);
  });

  it('lets support find order 1001, see why it failed, and send it again, all by keyboard', async (test) => {
    const { service, receiver } = fixture;
    const url = receiver.url('/notify', { body: 'OK' }, { body: 'OK' }, { body: 'success' });
    const request = { id: 'pay/1001.a', tenant: 'shop-42', reference: '1001', url, body: { order: 1001 } };
    await service.produce({ ...request, policy: 'quick', ladder: ['1s'] });
    await service.outcome({ id: request.id, status: 'failed' });

    const page = await fixture.visit(test, '/replays', { key: KEYS.operate });
    const { keyboard } = page;
    const tabTo = async (target) => {
      await target.waitFor();
      for (let presses = 0; !(await target.evaluate((element) => element.matches(':focus-visible'))); presses++) {
        expect(presses).toBeLessThan(30);
        await keyboard.press('Tab');
      }
    };
    await page.getByRole('heading', { name: 'Replays' }).waitFor();
    await keyboard.press('/');
    await page.locator('input[type=search]:focus').waitFor();
    await keyboard.type(' 1001 \n');
    await expect.poll(() => page.getByRole('row').count(), { timeout: 30_000 }).toBe(2);
    await tabTo(page.getByRole('link', { name: /^1001/ }));
    await keyboard.press('Enter');

    const explanation = page.getByRole('region', { name: 'Where it stands' });
    await shows(explanation, /Gave up after 2 attempts[^]*200, but the body was OK; this policy needs success/);
    await shows(page.getByRole('group', { name: 'Reply to attempt 2' }), /^OK$/);

    // Escape closes the dialog and returns the focus.
    await tabTo(button(page, 'Send again'));
    await keyboard.press('Enter');
    await page.getByRole('dialog').waitFor();
    await keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(receiver.at('/notify')).toHaveLength(2);
    await keyboard.press('Enter');
    await page.locator('dialog input:focus').waitFor();
    await keyboard.press('Enter');

    await shows(explanation, /Delivered on attempt 1/);
    await shows(page.getByRole('list', { name: 'Timeline' }), /Acknowledged[^]*round 2[^]*Attempt 2[^]*Attempt 1/);
    expect(receiver.at('/notify').map(({ text }) => text)).toEqual(many(3, () => '{"order":1001}'));
  });

  it('lets an operator replay to a corrected URL after an outage, with a dry run, a pace and a stop', async (test) => {
    const { service, receiver } = fixture;
    const url = receiver.url('/old/paid', 410);
    await service.produce(...many(60, (n) => ({ id: `s${n}`, tenant: 'sunset', url, body: { n } })), {
      id: 'other',
      tenant: 'other',
      url,
      body: {},
    });
    await until(() => service.outcomes.filter(({ reason }) => reason === 'gone').length >= 61);

    const page = await fixture.visit(test, '/callbacks?tenant=sunset&status=failed', { key: KEYS.operate });
    const dryRun = page.getByRole('region', { name: 'Dry run' });
    const prepare = async (rate) => {
      await page.getByRole('link', { name: 'Replay…' }).click();
      await page.getByLabel('Replace the URL prefix').fill(`${receiver.origin}/old`);
      await page.getByLabel('With', { exact: true }).fill(`${receiver.origin}/new`);
      await page.getByLabel('Callbacks a second').fill(rate);
      await button(page, 'Dry run').click();
    };
    await prepare('50');
    await shows(dryRun, /60 callbacks match[^]*The address changes for 60[^]*\/old\/paid[^]*\/new\/paid/);
    expect(await violations(page)).toEqual([]);

    // A change to the form discards the dry run, so the replay that starts is always the one that was shown.
    await page.getByLabel('Callbacks a second').fill('0.5');
    await shows(dryRun, /Start with a dry run/);
    await button(page, 'Dry run').click();
    await shows(dryRun, /About 2m at 0.5 a second/);
    expect(receiver.at('/new/paid')).toEqual([]);
    await button(page, 'Replay 60 callbacks').click();

    await page.locator('[aria-label=Progress]:not([aria-valuenow="0"])').waitFor();
    await submitDialog(page, 'Stop');
    await shows(page.getByRole('main'), /Stopped/);
    const { queued } = (await service.api.get(`/v1${new URL(page.url()).pathname}`)).body;
    expect(queued).toBeGreaterThan(0);
    expect(queued).toBeLessThan(60);
    await shows(page.getByRole('main'), new RegExp(`Queued\\s+${queued}\\s[^]*Left\\s+${60 - queued}\\s`));
    expect(await violations(page)).toEqual([]);
    await until(
      () => service.outcomes.filter(({ tenant, round }) => tenant === 'sunset' && round === 2).length >= queued,
    );

    await page.getByRole('link', { name: 'See the callbacks' }).click();
    await page.getByText('Matched by').waitFor();
    await prepare('1000');
    await button(page, new RegExp(`^Replay ${60 - queued} callback`)).click();
    await shows(page.getByRole('main'), /Completed[^]*100% done/);
    const arrived = (await receiver.received('/new/paid', 60)).map(({ text }) => JSON.parse(text).n);
    expect(arrived.toSorted((a, b) => a - b)).toEqual(many(60, (n) => n));
  });

  /** The service gets the next call that starts a replay or an erasure, and the browser does not get its reply. */
  async function loseNextStart(page, path) {
    let isLost = false;
    await page.route(`**/v1/${path}`, async (route) => {
      if (isLost || route.request().method() !== 'POST' || route.request().postDataJSON().dryRun)
        return route.continue();
      isLost = true;
      await route.fetch();
      await route.abort();
    });
  }

  it('replays what its dry run showed, once, through a lost reply and a double click', async (test) => {
    const { service, receiver } = fixture;
    const request = { tenant: 'lossy', url: receiver.url('/lossy', 500), body: {} };
    await service.produce({ ...request, id: 'open', ladder: ['3h'] });
    await until(async () => (await service.api.get('/v1/callbacks?tenant=lossy')).body.items.length);
    const page = await fixture.visit(test, '/replays/new?tenant=lossy');
    const dryRun = page.getByRole('region', { name: 'Dry run' });
    await button(page, 'Ended in the last hour').click();
    await page.getByLabel('Replace the URL prefix').fill(receiver.origin);
    await button(page, 'Dry run').click();
    await shows(page.getByRole('alert'), /^With: must start with http/);
    await page.getByLabel('Replace the URL prefix').fill('');
    await button(page, 'Dry run').click();
    await shows(dryRun, /None has failed yet, but some are still open/);

    const fail = async (id) => {
      await service.produce({ ...request, id, maxAttempts: 1 });
      await service.outcome({ id, tenant: 'lossy' });
    };
    await fail('shown');
    await button(page, 'Dry run').click();
    await shows(dryRun, /1 callback matches/);
    await fail('since');
    await loseNextStart(page, 'replays');
    await button(page, 'Replay 1 callback').click();
    await shows(dryRun, /not answering[^]*safe to press the button again/);
    await service.outcome({ id: 'shown', round: 2 });
    await button(page, 'Replay 1 callback').dblclick();
    await shows(page.getByRole('main'), /Completed[^]*Matched\s+1\s/);
    const { items } = (await service.api.get('/v1/replays')).body;
    expect(items.filter(({ filter }) => filter.tenant === 'lossy')).toMatchObject([
      { filter: { endedFrom: expect.any(String) } },
    ]);
    await page.getByRole('link', { name: 'See the callbacks' }).click();
    await shows(page.getByRole('table', { name: 'Callbacks' }), /shown/);
    expect(await page.locator('tbody tr').count()).toBe(1);
  });

  it('searches again on Enter, shows a corrected order as accepted, and erases it once through a lost reply', async (test) => {
    const { service, receiver } = fixture;
    const order = { id: 'buyer', tenant: 'forgetful', reference: 'INV-5501', url: receiver.url('/buyer'), body: {} };
    await service.produce({ ...order, delay: 5 });
    await service.outcome('buyer');
    const page = await fixture.visit(test, '/callbacks?q=5501');
    await shows(page.getByRole('main'), /A record for INV-5501 was rejected[^]*No callback matches/);
    await service.produce(order);
    await service.outcome({ id: 'buyer', status: 'delivered' });
    await page.getByRole('searchbox').press('Enter');
    await shows(page.getByRole('main'), /^(?![^]*was rejected)[^]*INV-5501[^]*Delivered/);

    await page.getByRole('link', { name: 'Erasures' }).click();
    await page.getByRole('link', { name: 'New erasure' }).click();
    await button(page, 'Dry run').click();
    await shows(page.getByRole('alert'), /^The filter: is empty/);
    await page.getByLabel('Reference').fill('INV-5501');
    await button(page, 'Dry run').click();
    await shows(page.getByRole('main'), /1 callback and 1 rejected record would be erased/);
    expect(await violations(page)).toEqual([]);
    await loseNextStart(page, 'erasures');
    await submitDialog(page, 'Erase…');
    await shows(page.getByRole('dialog'), /not answering/);
    await button(page, 'Erase for good').click();
    await shows(page.getByRole('main'), /Completed[^]*1 of 1 erased[^]*Reference\s+Not kept/);
    expect(await violations(page)).toEqual([]);
    expect((await service.api.get('/v1/erasures')).body.items).toHaveLength(1);
  });

  describe('the overview', () => verdictSuite(fixture));
});
