import { connect, createServer } from 'node:net';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, type TestContext } from 'vitest';
import { freePort } from '../../src/dev/servers/ports.js';
import { CLIENT, startIdentityProvider } from '../support/identity-provider.js';
import { listen } from '../support/merchants/listen.js';
import { NGINX, startNginx } from '../support/nginx.js';
import { databaseUrl, uniqueName } from '../support/servers.js';
import { KEYS, type Service, startService } from '../support/service.js';
import { until } from '../support/until.js';
import { button, CHROMIUM, launch, open, shows, submitDialog, violations } from './browser.js';

const PEOPLE = { ann: ['everyone', 'support', 'payments-ops'], bo: ['support'], cy: ['everyone'] };

/** Stands between the service and MongoDB, so that a test can hang MongoDB for this service alone. */
async function startRelay(target: URL) {
  let held: (() => void)[] | undefined;
  const server = createServer((client) => {
    const mongo = connect(Number(target.port), target.hostname).on('error', () => {});
    client.on('data', (bytes) => (held ? held.push(() => mongo.write(bytes)) : mongo.write(bytes)));
    client.on('close', () => mongo.destroy());
    mongo.pipe(client);
  });
  const listening = await listen(server);
  const release = () => {
    for (const write of held ?? []) write();
    held = undefined;
  };
  return {
    url: `mongodb://127.0.0.1:${listening.port}${target.pathname}?directConnection=true`,
    hang: () => (held = []),
    release,
    close: () => listening.close(),
  };
}

describe.runIf(CHROMIUM && NGINX)('the console behind nginx, under a path', { timeout: 180_000 }, () => {
  let browser: Browser, service: Service, publicUrl: string, provider, relay, stopNginx;

  beforeAll(async () => {
    const [port, prefix] = [await freePort(), uniqueName()];
    publicUrl = `http://127.0.0.1:${port}/ops/callbackd`;
    provider = await startIdentityProvider(`${publicUrl}/auth/callback`, PEOPLE);
    relay = await startRelay(new URL(databaseUrl(prefix)));
    const env = {
      CALLBACKD_MONGODB_URL: relay.url,
      CALLBACKD_PUBLIC_URL: `${publicUrl}/`,
      CALLBACKD_OIDC_ISSUER: provider.issuer,
      CALLBACKD_OIDC_CLIENT_ID: CLIENT.id,
      CALLBACKD_OIDC_CLIENT_SECRET: CLIENT.secret,
      CALLBACKD_OIDC_ROLES: 'payments-ops=admin,support=operate',
    };
    [browser, service] = await Promise.all([launch(), startService({ role: 'api', prefix, env })]);
    stopNginx = await startNginx(port, `location /ops/callbackd/ { proxy_pass ${service.url}/; }`);
    await service.api.put('/v1/tenants/shop', {});
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), service?.close(), stopNginx?.()]);
    provider?.close();
    relay?.close();
  });

  async function signOn(test: TestContext, person: string, path = '/') {
    const page = await open(browser, test, publicUrl + path, { key: null, otherOrigin: provider.issuer });
    await button(page, 'Continue with single sign-on').click();
    await page.getByRole('link', { name: person }).click();
    return page;
  }
  const sidebar = (page: Page) => page.getByRole('banner');
  const cookieOf = async (page: Page) =>
    (await page.context().cookies(publicUrl)).find(({ name }) => name === 'callbackd_session');
  const statusWith = async (cookie) =>
    (await fetch(`${publicUrl}/v1/tenants`, { headers: { cookie: `${cookie.name}=${cookie.value}` } })).status;

  it('signs a person in to a shared link, names them in the audit log, and signs every tab out', async (test) => {
    const page = await signOn(test, 'bo', '/tenants/shop?from=link');
    await shows(sidebar(page), /bo@platform.example\s+Operator/);
    expect(page.url()).toBe(`${publicUrl}/tenants/shop?from=link`);
    const cookie = await cookieOf(page);
    expect(cookie).toMatchObject({ httpOnly: true, sameSite: 'Strict', path: '/ops/callbackd' });
    expect(await page.evaluate('document.cookie')).toBe('');

    await submitDialog(page, 'Pause');
    await shows(page.getByRole('status'), /Paused/i);
    await page.getByRole('link', { name: 'Audit log' }).click();
    await shows(
      page.getByRole('table'),
      /tenant\.pause\s+bo@platform.example\s+Single sign-on\s+shop\s+paused\s*false → true/,
    );
    await submitDialog(page, 'Filter', { Action: 'tenant.create' });
    await expect.poll(() => page.locator('tbody strong').allInnerTexts()).toEqual(['tenant.create']);

    const tab = await page.context().newPage();
    await tab.goto(`${publicUrl}/keys`);
    await shows(tab.getByRole('main'), /Only an admin can see the keys/);
    expect(await statusWith(cookie)).toBe(200);
    await button(page, 'Sign out').click();
    await tab.getByLabel('API key').waitFor();
    expect(await statusWith(cookie)).toBe(401);
    expect(await violations(page)).toEqual([]);
  });

  it('refuses a person who cancels or is in no listed group, and a reply that this browser did not ask for', async (test) => {
    const page = await signOn(test, 'Cancel');
    await shows(page.getByRole('alert'), /did not let you in/);

    await button(page, 'Continue with single sign-on').click();
    const reply = page.waitForRequest(/auth\/callback/);
    await page.getByRole('link', { name: 'cy' }).click();
    await shows(page.getByRole('alert'), /in no group/);

    await page.goto((await reply).url());
    await shows(page.getByRole('alert'), /started in another browser/);
    expect(await cookieOf(page)).toBeUndefined();
  });

  it("lets an admin make a key, and revoking it signs the key's user out", async (test) => {
    const admin = await signOn(test, 'ann', '/keys');
    await submitDialog(admin, 'Create a key', { Name: '<b>dee</b>' });
    const key = await admin.getByRole('dialog').locator('code').innerText();
    expect(await violations(admin)).toEqual([]);
    await button(admin, 'Done').click();

    const user = await open(browser, test, `${publicUrl}/tenants`, { key });
    await shows(sidebar(user), /<b>dee<\/b>\s+Read-only/);
    await until(() => cookieOf(user));
    expect(
      JSON.stringify([await user.context().storageState(), await user.evaluate('({ ...sessionStorage })')]),
    ).not.toContain(key);

    await submitDialog(admin, 'Revoke');
    await shows(admin.getByRole('main'), /No key is stored/);
    await user.getByRole('link', { name: 'Replays' }).click();
    await shows(user.getByRole('alert'), /Your session has ended/);
  });

  it('stays open, lets a key in and takes requests while MongoDB hangs', async (test) => {
    const sender = service.api.withKey(
      (await service.api.post('/v1/keys', { name: 'checkout', role: 'send' })).body.key,
    );
    const request = { url: 'https://shop.example/', body: {} };
    const earlier = await open(browser, test, `${publicUrl}/tenants`);
    const cookie = await until(() => cookieOf(earlier));
    relay.hang();
    test.onTestFinished(relay.release);

    const [fresh] = await Promise.all([
      open(browser, test, `${publicUrl}/tenants`, { key: KEYS.read }),
      earlier.reload(),
    ]);
    await shows(sidebar(earlier), /CALLBACKD_API_KEY\s+Admin/);
    await shows(sidebar(fresh), /CALLBACKD_API_KEY_READ/);
    await earlier.getByRole('link', { name: 'Overview' }).click();
    await shows(earlier.getByRole('main'), /It.s us.*MongoDB/);
    const replies = await Promise.all([sender, service.api].map((api) => api.post('/v1/callbacks', request)));
    expect([...replies.map(({ status }) => status), await statusWith(cookie)]).toEqual([202, 202, 503]);

    relay.release();
    await until(() => cookieOf(fresh));
    const actions = async () =>
      (await service.api.get('/v1/audit?action=callback')).body.items
        ?.filter((it) => it.confirmed)
        .map((it) => it.action)
        .sort();
    await expect.poll(actions, { timeout: 30_000 }).toEqual(['callback.send', 'callback.stream']);
  });

  it('also works when the path is not removed, as when it is reached past the proxy', async (test) => {
    const page = await open(browser, test, `${service.url}/tenants`);
    await shows(page.getByRole('table'), /shop/);
    expect(page.url()).toBe(`${service.url}/ops/callbackd/tenants`);
  });
});
