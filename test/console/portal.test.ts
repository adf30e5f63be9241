import { beforeAll, describe, expect, it } from 'vitest';
import { chinese } from '../../console/portal/language/chinese.js';
import { english } from '../../console/portal/language/english.js';
import { spawnChild, stopChild } from '../../src/dev/servers/child-process.js';
import { freePort } from '../../src/dev/servers/ports.js';
import { PORTAL_CONFIG, portalSession } from '../support/portal.js';
import { KEYS } from '../support/service.js';
import { until } from '../support/until.js';
import { button, CHROMIUM, PHONE, shows, submitDialog, violations } from './browser.js';
import { useConsoleFixture } from './fixture.js';

const DASHBOARD = `http://127.0.0.1:${await freePort()}`;
const HOSTILE = '<img src=x onerror=alert(1)>';

// The session names one language, and the browser the other. Between them the two runs cover both themes and sizes.
const RUNS = [
  { t: english, session: { locale: 'en' }, visit: { locale: 'zh-CN' } },
  { t: chinese, session: {}, visit: { locale: 'zh-CN', colorScheme: 'dark', ...PHONE } },
];

describe.runIf(CHROMIUM)("the merchants' portal", { timeout: 180_000 }, () => {
  const fixture = useConsoleFixture({ config: PORTAL_CONFIG.replace('https://dashboard.pay.example', DASHBOARD) });

  async function enter(test, tenant: string, session = {}, visit = {}) {
    const portal = await portalSession(fixture.service, tenant, session);
    const page = await fixture.visit(test, portal.url.slice(fixture.service.url.length), { key: null, ...visit });
    return { page, portal, main: page.getByRole('main') };
  }

  async function expectAccessible(page) {
    expect(await violations(page)).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth <= innerWidth')).toBe(true);
  }

  describe.each(RUNS)('in $t.tag', ({ t, session, visit }) => {
    const tenant = `shop-${t.tag}`;
    beforeAll(() =>
      fixture.service.api.put(`/v1/tenants/${tenant}`, { policy: 'quick', allowNetworks: ['127.0.0.1'] }),
    );

    it('lets a merchant find an order by keyboard, read why it failed, and send it and the others again', async (test) => {
      const { service, receiver } = fixture;
      let answer = HOSTILE;
      const url = receiver.url(`/${tenant}`, () => ({ body: answer }));
      const orders = ['1001', '1002', '1003'];
      await service.produce(
        ...orders.map((id) => ({ id: `pay/${id}`, tenant, reference: id, url, body: { id }, maxAttempts: 1 })),
      );
      await Promise.all(orders.map((id) => service.outcome({ tenant, id: `pay/${id}` })));

      const { page, main } = await enter(test, tenant, { ...session, hosts: ['127.0.0.1'] }, visit);
      await shows(main, /1003/);
      expect([await page.title(), page.url()]).toEqual([
        `${t.callbacks.title} · Acme <Pay>`,
        `${service.url}/portal/#/`,
      ]);
      await expectAccessible(page);
      await page.keyboard.press('/');
      await page.keyboard.type('1001\n');
      await expect.poll(() => main.getByRole('link', { name: /^100/ }).count()).toBe(1);
      await main.getByRole('link', { name: '1001' }).press('Enter');
      await shows(main, t.failures.wrongBody(200, t.failures.bodyIs('success')).replaceAll('`', ''));
      await shows(main, HOSTILE);
      await expectAccessible(page);

      answer = 'success';
      await button(page, t.callback.resend).press('Enter');
      await page.getByRole('dialog').locator('[type=submit]').press('Enter');
      await shows(main, t.callback.delivered);

      await page.reload();
      await page.getByRole('navigation').getByRole('link', { name: t.callbacks.title }).click();
      await submitDialog(page, t.replay.start);
      await shows(main, t.replay.finished(2));
      await main.getByRole('link', { name: t.replay.results }).click();
      await expect
        .poll(() => main.getByRole('cell', { name: t.statuses.delivered }).count(), { timeout: 30_000 })
        .toBe(2);
    });

    it('lets a merchant add, test, sign, edit, pause and remove an endpoint, and copy code for it', async (test) => {
      const { receiver } = fixture;
      const { page, main, portal } = await enter(test, tenant, session, visit);
      const dialog = page.getByRole('dialog');
      const path = `/${tenant}/hook`;
      await page.getByRole('link', { name: t.endpoints.title }).click();
      await button(page, t.endpoints.add).click();
      await dialog.getByLabel(t.form.name, { exact: true }).fill('orders');
      await dialog.getByLabel(t.form.url, { exact: true }).fill('shop');
      await dialog.getByLabel(t.form.everyType).uncheck();
      await dialog.getByLabel('payment.succeeded').check();
      await shows(dialog, 'A buyer has <b>paid</b>.');
      await button(dialog, t.endpoint.save).click();
      await shows(dialog, t.errors.invalid);
      await expectAccessible(page);
      await dialog.getByLabel(t.form.url, { exact: true }).fill(receiver.url(path, { body: 'success' }));
      await button(dialog, t.endpoint.save).click();
      await shows(main, t.health.healthy('orders'));
      expect((await portal.get('/endpoints/orders')).body.types).toEqual(['payment.succeeded']);

      for (const label of [t.signing.create, t.signing.rotate]) {
        await button(page, label).click();
        await button(dialog, t.signing.confirm).click();
        await shows(dialog, /whsec_\S{40}/);
        await button(dialog, t.signing.done).click();
      }
      await shows(main, t.signing.rotating);
      await button(page, 'PHP').click();
      await button(page, t.guide.copy).click();
      await expect.poll(() => page.evaluate('navigator.clipboard.readText()')).toMatch(/hash_hmac[^]*echo 'success'/);
      await expectAccessible(page);

      await button(page, t.endpoint.edit).click();
      await dialog.getByText(t.form.more).click();
      await dialog.getByLabel(t.form.auth, { exact: true }).selectOption('bearer');
      await dialog.getByLabel(t.form.authFields.token, { exact: true }).fill('my-token');
      await button(dialog, t.endpoint.save).click();
      await shows(main, t.form.authTypes.bearer);
      await submitDialog(page, t.endpoint.test);
      await shows(main, t.callback.delivered);
      const [{ headers, text }] = receiver.at(path);
      expect([headers.authorization, headers['webhook-signature'].split(' ').length, JSON.parse(text).order]).toEqual([
        'Bearer my-token',
        2,
        '1001',
      ]);

      await main.getByRole('link', { name: 'orders' }).click();
      await submitDialog(page, t.signing.finish);
      await button(page, t.signing.finish).first().waitFor({ state: 'detached' });
      await submitDialog(page, t.endpoint.pause);
      await shows(main, t.health.paused('orders'));
      await button(page, t.endpoint.resume).click();
      await shows(main, t.health.healthy('orders'));
      await submitDialog(page, t.endpoint.remove);
      await shows(main, t.endpoints.none);
    });
  });

  it('says why an endpoint was disabled, and resumes it with one button', async (test) => {
    const { service, receiver } = fixture;
    let status = 410;
    await service.api.put('/v1/tenants/gone/endpoints/orders', { url: receiver.url('/gone', () => status) });
    await service.produce(
      ...Array.from({ length: 12 }, (_, n) => ({ id: `g${n}`, tenant: 'gone', endpoint: 'orders' })),
    );
    const { page, main } = await enter(test, 'gone');
    await shows(main, /orders was disabled on[^]*kept answering 410/);
    await service.produce({ id: 'waiting', tenant: 'gone', endpoint: 'orders' });
    status = 200;
    await button(page, 'Resume').click();
    expect(await service.outcome('waiting')).toMatchObject({ status: 'delivered' });
  });

  it('opens read-only from the console, and says so when the session is revoked', async (test) => {
    const staff = await fixture.visit(test, '/tenants/shop-7');
    const [page] = await Promise.all([staff.waitForEvent('popup'), submitDialog(staff, 'Open as merchant')]);
    await shows(page.getByRole('banner'), /View only\s+shop-7/);
    await button(page, 'Resend failed').click({ force: true });
    await shows(page.getByRole('status'), english.refusals.read_only);

    await fixture.service.api.delete('/v1/tenants/shop-7/portal-sessions');
    await button(page, 'Refresh').click();
    await shows(page.getByRole('main'), /has been revoked\s+To get a new link, go back to Acme <Pay>/);
    await expectAccessible(page);
  });

  it("works in the example's frame, which renews an expired session", async (test) => {
    const env = {
      ...process.env,
      API: fixture.service.url,
      CALLBACKD_API_KEY: KEYS.admin,
      PORT: new URL(DASHBOARD).port,
      EXPIRES_IN: '3s',
    };
    const dashboard = spawnChild(process.execPath, ['--import', 'tsx', 'examples/portal-frame/dashboard.ts'], {
      env,
      output: 'pipe',
    });
    test.onTestFinished(() => stopChild(dashboard, 'SIGTERM').then(() => undefined));
    await until(() => fetch(DASHBOARD).catch(() => undefined));
    // The first page refuses requests to other origins, so the dashboard gets a page of its own.
    const page = await (await fixture.visit(test, '/portal/', { key: null })).context().newPage();
    const tokens = new Set<string>();
    page.on(
      'response',
      (reply) =>
        reply.ok() && reply.url().includes('/v1/endpoints') && tokens.add(reply.request().headers().authorization),
    );
    await page.goto(DASHBOARD);
    await shows(page.frameLocator('iframe').getByRole('banner'), /Acme <Pay>[^]*shop-42/);
    await until(() => tokens.size === 2, { what: 'a second session' });
  });
});
