import { generateKeyPairSync } from 'node:crypto';
import { beforeAll, describe, expect, it } from 'vitest';
import { KEYS } from '../support/service.js';
import { submitDialog, button, CHROMIUM, PHONE, shows, violations } from './browser.js';
import { describeCallbackActions } from './callback-actions.suite.js';
import { useConsoleFixture } from './fixture.js';
import { tenantsSuite } from './tenants.suite.js';

const MARKUP = '<img src=x onerror=alert(1)><script>alert(2)</script><h1>502</h1>';
const AWKWARD = { id: `a/b?c#d %2F <i>订单</i> ${'x'.repeat(120)}`, tenant: 'shop/1 & <i>co</i>' };
const AWKWARD_PAGE = `/callbacks/${encodeURIComponent(AWKWARD.id)}?tenant=${encodeURIComponent(AWKWARD.tenant)}`;

describe.runIf(CHROMIUM)('the console', { timeout: 180_000 }, () => {
  const fixture = useConsoleFixture();
  const status = (page) => page.getByRole('status');

  beforeAll(async () => {
    const { service, receiver } = fixture;
    const url = receiver.url('/markup', { body: MARKUP, headers: { 'content-type': 'text/html' } });
    const request = { url, body: MARKUP, policy: 'quick', maxAttempts: 1, metadata: { note: MARKUP } };
    await service.api.put('/v1/tenants/acme/endpoints/orders', { url: receiver.url('/orders') });
    await service.api.post('/v1/keys', { name: 'checkout', role: 'send' });
    await service.produce(
      { ...request, ...AWKWARD, type: '<i>paid</i>', headers: { 'X-Note': MARKUP } },
      { ...request, id: 'no-zone', reference: 'order-7', deliverAt: '2026-03-01 10:00' },
      { id: 'fan', reference: 'order-1001', tenant: 'acme', endpoint: '*', type: 'paid', body: {} },
    );
    await Promise.all([AWKWARD.id, 'no-zone', 'fan~orders'].map((id) => service.outcome(id)));
    await service.api.post('/v1/replays', { filter: { tenant: 'nobody' } });
  });

  it.for([
    ['in light', { colorScheme: 'light' }],
    ['in dark on a phone', { colorScheme: 'dark', ...PHONE }],
  ] as const)('has pages that pass axe and fit the screen, %s', async ([, look], test) => {
    const page = await fixture.visit(test, '/', look);
    const pages = {
      '/': /Destinations with failures/,
      '/callbacks': /fan~orders/,
      [AWKWARD_PAGE]: /Gave up/,
      '/destinations': /A destination is down after/,
      '/rejections': /order-7/,
      '/replays': /callbacks of nobody/,
      '/audit': /endpoint\.create/,
      '/keys': /checkout\s+Send-only/,
      '/tenants': /acme\s+Active/,
      '/tenants/acme': /\/orders/,
      '/tenants/acme/endpoints/orders': /As the tenant/,
    };
    for (const [path, text] of Object.entries(pages)) {
      // This navigates as the back button does, which avoids loading axe again.
      await page.evaluate(
        `history.pushState(null, '', ${JSON.stringify(path)}); dispatchEvent(new PopStateEvent('popstate'))`,
      );
      await shows(page.getByRole('main'), text);
      await page
        .getByRole('progressbar', { name: /^Loading/ })
        .first()
        .waitFor({ state: 'detached' });
      expect(await violations(page), path).toEqual([]);
      expect(await page.evaluate('document.documentElement.scrollWidth'), path).toBe(page.viewportSize()!.width);
    }
    await button(page, 'Edit').click();
    expect(await violations(page)).toEqual([]);
    await page.evaluate(`document.querySelector('dialog').append(document.createElement('button'))`);
    expect(await violations(page), 'axe can fail').toEqual([expect.stringMatching(/^button-name/)]);
  });

  it('leads a shared link through the sign-in, and shows a reply as text', async (test) => {
    const page = await fixture.visit(test, AWKWARD_PAGE, { key: null });
    await page.getByLabel('API key').fill('not-the-key');
    await button(page, 'Sign in').click();
    await shows(page.getByRole('alert'), /knows no such key/);
    expect(await violations(page)).toEqual([]);
    await page.getByLabel('API key').fill(` ${KEYS.read} `);
    await button(page, 'Sign in').click();

    expect(await page.getByRole('group', { name: 'Reply to attempt 1' }).innerText()).toBe(MARKUP);
    expect(await page.getByRole('group', { name: 'Body' }).innerText()).toBe(MARKUP);
    expect(await page.locator('h1').allInnerTexts()).toEqual([AWKWARD.id]);
    expect(await page.locator('main :is(img, script, i)').count()).toBe(0);

    await button(page, 'Send again').press('Enter');
    await shows(status(page), /Your key can only read/);
    await button(page, 'Sign out').click();
    await page.getByLabel('API key').waitFor();
    expect(await page.evaluate('JSON.stringify([localStorage, sessionStorage])')).not.toContain(KEYS.read);
  });

  it('takes the key out of the sign-in link, and runs under a policy that blocks inline script', async (test) => {
    const page = await fixture.visit(test, '/tenants');
    await page.getByRole('heading', { name: 'Tenants' }).waitFor();
    expect(page.url()).toBe(`${fixture.service.url}/tenants`);

    // This uses a second tab, since any violation in the first one fails the test.
    const tab = await page.context().newPage();
    await tab.goto(page.url());
    await expect(tab.addScriptTag({ content: 'window.ran = true' })).rejects.toThrow(/Content Security Policy/);
  });

  it('points a search for a rejected order to its reason', async (test) => {
    const page = await fixture.visit(test, '/callbacks?q=order-7');
    await shows(page.getByRole('main'), /No callback matches/);
    await page.getByRole('link', { name: 'See the rejection' }).click();
    await shows(page.getByRole('table'), /order-7[^]*has no time zone[^]*Invalid/);
  });

  it('finds an order by its number, whatever the case of the tenant', async (test) => {
    const page = await fixture.visit(test, '/callbacks?q=1001&tenant=ACME');
    await shows(page.getByRole('table'), /fan~orders/);
  });

  it('keeps filters and pages in the URL', async (test) => {
    const request = { tenant: 'paged', url: fixture.receiver.url('/paged'), body: {}, delay: '1h' };
    await fixture.service.produce(
      ...Array.from({ length: 53 }, (_, n) => ({ ...request, id: `p${n}`, type: n ? 'paid' : 'refunded' })),
    );
    const stored = async () => (await fixture.service.api.get('/v1/callbacks?tenant=paged&limit=99')).body.items.length;
    await expect.poll(stored, { timeout: 30_000 }).toBe(53);

    const page = await fixture.visit(test, '/callbacks?status=open');
    const hasRows = (count) => expect.poll(() => page.locator('tbody tr').count(), { timeout: 30_000 }).toBe(count);
    await submitDialog(page, 'Filter', { Tenant: 'paged', Type: 'paid' });
    await button(page, /Remove the filter Type/).waitFor();
    await button(page, 'Next').click();
    await hasRows(2);
    await page.reload();
    await hasRows(2);
    await button(page, /Remove the filter Type/).click();
    await hasRows(50);
    expect(new URL(page.url()).search).toBe('?status=open&tenant=paged');
  });

  it('reschedules, cancels, copies and erases a callback', async (test) => {
    const { service, receiver } = fixture;
    await service.produce({ id: 'later', url: receiver.url('/later'), body: '{"amount":10.10}', delay: '1h' });
    // The page keeps polling for a callback whose request has not been read yet.
    const page = await fixture.visit(test, '/callbacks/later', { timezoneId: 'Asia/Shanghai' });
    const explanation = page.getByRole('region', { name: 'Where it stands' });
    await shows(explanation, /The first attempt is due in 59m/);

    const day = new Date(Date.now() + 5 * 86_400_000).toISOString().slice(0, 10);
    await submitDialog(page, 'Reschedule', { 'Next attempt': `${day}T18:30` });
    await shows(explanation, /due in [45]d/);
    expect((await service.api.get('/v1/callbacks/later')).body.nextAttemptAt).toBe(`${day}T10:30:00.000Z`);

    await button(page, 'Copy as curl').click();
    await shows(status(page), /Copied as curl/);
    expect(await page.evaluate('navigator.clipboard.readText()')).toMatch(/^curl .*\/later'[^]*'{"amount":10.10}'$/);

    await submitDialog(page, 'Cancel');
    await shows(explanation, /^Cancelled/);
    await submitDialog(page, 'Erase');
    await shows(page.getByRole('region', { name: 'Request' }), /were erased/);
    expect(receiver.at('/later')).toEqual([]);
  });

  it('adds and edits an endpoint without showing or losing its secrets, and sends it a test', async (test) => {
    const { service, receiver } = fixture;
    const page = await fixture.visit(test, '/tenants/new-shop');
    const dialog = page.getByRole('dialog');
    await button(page, 'Add endpoint').click();
    await dialog.getByLabel('Name').fill('hooks');
    await dialog.getByLabel('URL').fill('shop.example/hooks');
    await dialog.getByLabel('Signature').selectOption('Standard Webhooks');
    await button(dialog, 'Generate a secret').click();
    await dialog.getByLabel('Authentication').selectOption('Bearer token');
    await dialog.getByLabel('Token').fill('t0ken');
    await dialog.getByText('Headers and TLS').click();
    await dialog.getByLabel('Headers').fill('X-Api-Key: k3y\nX-Old: 1');
    await button(dialog, 'Save').click();
    await dialog.locator('[name=url][aria-invalid=true]:focus').fill(receiver.url('/hooks'));
    await button(dialog, 'Save').click();

    await page.getByRole('heading', { name: 'hooks', exact: true }).waitFor();
    await submitDialog(page, 'Edit', { Headers: 'X-Shop: a:b' });
    await shows(page.getByRole('main'), /X-Shop: a:b/);
    expect(await page.content()).not.toMatch(/t0ken|k3y|whsec_/);

    await submitDialog(page, 'Send a test');
    await shows(page.getByRole('region', { name: 'Where it stands' }), /Delivered on attempt 1/);
    const [{ headers }] = receiver.at('/hooks');
    expect(headers).toMatchObject({ authorization: 'Bearer t0ken', 'x-api-key': 'k3y', 'x-shop': 'a:b' });
    expect(headers['webhook-signature']).toMatch(/^v1,/);
    expect(headers).not.toHaveProperty('x-old');

    await page.getByRole('link', { name: 'new-shop' }).click();
    await submitDialog(page, 'Add endpoint', { Name: 'hooks', URL: receiver.url('/other') });
    await shows(dialog.getByRole('alert'), /Another endpoint has this name/);
    await page.keyboard.press('Escape');
    await submitDialog(page, 'Pause');
    await button(page, 'Resume').waitFor();
    expect((await service.api.get('/v1/tenants/new-shop')).body.paused).toBe(true);
    await submitDialog(page, 'Remove');
    await page.getByRole('heading', { name: 'Tenants' }).waitFor();
    expect((await service.api.get('/v1/tenants/new-shop/endpoints/hooks')).status).toBe(404);
  });

  describe('editing tenants', () => tenantsSuite(fixture));

  it("saves a WeChat Pay key for an endpoint, and shows where that endpoint's redirect points", async (test) => {
    const { service, receiver } = fixture;
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const url = receiver.url('/wechat', { status: 301, headers: { location: 'https://www.shop.example/wechat' } });
    await service.api.put('/v1/tenants/wechat/endpoints/pay', { url });
    const page = await fixture.visit(test, '/tenants/wechat/endpoints/pay');
    const dialog = page.getByRole('dialog');
    await button(page, 'Edit').click();
    await dialog.getByLabel('Signature').selectOption('WeChat Pay v3');
    await dialog.getByLabel('Signing secret').fill(privateKey.export({ format: 'pem', type: 'pkcs8' }).toString());
    await dialog.getByLabel('Serial').fill('5157F09E');
    await button(dialog, 'Save').click();
    await shows(page.getByRole('main'), /WeChat Pay v3, 1 secret[^]*BEGIN PUBLIC KEY[^]*5157F09E/);

    await submitDialog(page, 'Send a test');
    await shows(page.getByRole('list', { name: 'Timeline' }), 'Redirect to https://www.shop.example/wechat');
    expect(receiver.at('/wechat')[0].headers['wechatpay-serial']).toBe('5157F09E');
  });

  it('marks an overdue tier, and warns when its figures are stale or could not be loaded', async (test) => {
    const page = await fixture.visit(test, '/');
    const tiers = (await fixture.service.api.get('/v1/tiers')).body;
    Object.assign(tiers.items[2], { waiting: 1200, overdueSeconds: 95 });
    await page.route('**/v1/tiers', (route) => route.fulfill({ json: { ...tiers, workers: 1 } }));
    await shows(page.getByRole('list', { name: 'Tiers' }), /30s\s+1.2K\s+waiting\s+1m late/);

    await page.route('**/v1/**', (route) => route.abort());
    await shows(page.getByRole('main'), /What you see is \w+ old\s+callbackd is not answering/);
    await page.getByRole('link', { name: 'Rejections' }).click();
    await shows(page.getByRole('main'), /Could not load the rejections/);
    await page.unrouteAll();
    await shows(page.getByRole('main'), /order-7/);
  });

  describeCallbackActions(fixture);
});
