import type { Locator, Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { until } from '../support/until.js';
import { button, shows, submitDialog, violations } from './browser.js';
import type { useConsoleFixture } from './fixture.js';

const url = 'https://shop.example/notify';
const save = (dialog: Locator) => dialog.locator('[type=submit]').click();
const row = (dialog: Locator, name: string) => dialog.getByRole('group', { name, exact: true });

/** The next call with this method reaches the service, and its reply is lost. */
async function loseNextReply(page: Page, method: string) {
  let isLost = false;
  await page.route('**/v1/**', async (route) => {
    if (isLost || route.request().method() !== method) return route.fallback();
    isLost = true;
    await route.fetch();
    await route.abort();
  });
}

/** Confirms the open dialog, sees that there was no answer, and confirms it again. */
async function confirmTwice(page: Page, method: string) {
  const dialog = page.getByRole('dialog');
  await loseNextReply(page, method);
  await save(dialog);
  await shows(dialog.getByRole('alert'), /not answering/);
  await save(dialog);
}

export function tenantsSuite(fixture: ReturnType<typeof useConsoleFixture>) {
  const stored = async (path: string) => (await fixture.service.api.get(`/v1${path}`)).body;

  it("keeps a colleague's URL, token and rotation when someone who opened Edit earlier saves a rate", async (test) => {
    const path = '/tenants/two-people/endpoints/main';
    await fixture.service.api.put(`/v1${path}`, { url, signing: { scheme: 'stripe', secrets: ['the-old-secret'] } });
    const [ann, bo] = await Promise.all([fixture.visit(test, path), fixture.visit(test, path)]);
    const [anns, bos] = [ann.getByRole('dialog'), bo.getByRole('dialog')];
    await button(ann, 'Edit').click();
    await anns.getByLabel('Rate a second').fill('7');

    await button(bo, 'Edit').click();
    await bos.getByLabel('URL').fill(`${url}/v2`);
    await bos.getByLabel('Authentication').selectOption('Bearer token');
    await bos.getByLabel('Token').fill('t0ken');
    await save(bos);
    await button(bo, 'Rotate secret').click();
    await confirmTwice(bo, 'POST');
    await shows(
      bo.getByRole('dialog', { name: /Give this secret/ }),
      /whsec_\w+[^]*for the old secret and for this one/,
    );
    const theirs = await stored(path);
    expect(theirs.signing.secrets).toHaveLength(2);

    await save(anns);
    await shows(
      anns.getByRole('alert'),
      /someone has changed URL, Signing secret, Authentication, Token\..*keep theirs/,
    );
    expect(await anns.getByLabel('Rate a second').inputValue()).toBe('7');
    expect(await stored(path)).toEqual(theirs);
    await save(anns);
    await anns.waitFor({ state: 'detached' });
    expect(await stored(path)).toMatchObject({ url: `${url}/v2`, ratePerSecond: 7, secrets: theirs.secrets });

    await button(bos, 'Done').click();
    await button(bo, 'Finish rotation').click();
    await confirmTwice(bo, 'POST');
    await bos.waitFor({ state: 'detached' });
    expect((await stored(path)).secrets).toEqual([theirs.secrets[0], theirs.secrets[2]]);
  });

  it('replaces and removes secrets by their rows, names a refusal as the screen does, and survives a lost reply', async (test) => {
    const path = '/tenants/rows/endpoints/main';
    const { body: before } = await fixture.service.api.put(`/v1${path}`, {
      url: `${url}?token=in-query`,
      signing: { scheme: 'stripe', secrets: ['first-secret', 'second-secret'] },
      headers: { 'X-Api-Key': 'in-header' },
      auth: { type: 'basic', username: 'shop', password: 'hunter2' },
    });
    const [, second, inQuery, inHeader, password] = before.secrets;
    const page = await fixture.visit(test, path);
    const dialog = page.getByRole('dialog');
    await button(page, 'Edit').click();
    await shows(row(dialog, 'Password'), new RegExp(`${password.fingerprint} · set`));
    expect(
      await dialog.locator('input, textarea').evaluateAll((all: any[]) => all.map(({ value }) => value).join()),
    ).not.toContain('***');

    const signing = row(dialog, 'Signing secret');
    await button(signing.first(), 'Remove').click();
    await button(signing.last(), 'Replace').click();
    await signing.last().getByLabel('New value').fill('x');
    await button(row(dialog, 'Password'), 'Replace').click();
    await row(dialog, 'Password').getByLabel('New value').fill('newpw');
    await save(dialog);
    await shows(dialog.getByRole('alert'), /^Signing secret: is so short/);
    await signing.last().locator('[aria-invalid=true]:focus').waitFor();
    expect(await violations(page)).toEqual([]);

    await button(signing.last(), 'Keep it').click();
    await confirmTwice(page, 'PATCH');
    await dialog.waitFor({ state: 'detached' });
    const { secrets } = await stored(path);
    expect(secrets.slice(0, 3)).toEqual([{ ...second, field: 'signing.secrets.0', newest: true }, inQuery, inHeader]);
    expect(secrets[3].fingerprint).not.toBe(password.fingerprint);
  });

  it('keeps "Pause?" while a colleague pauses, counts what it affects, and lists only an endpoint\'s own callbacks', async (test) => {
    const { api } = fixture.service;
    const tenant = 'pausing';
    for (const name of ['main', 'spare']) await api.put(`/v1/tenants/${tenant}/endpoints/${name}`, { url });
    await api.post(
      '/v1/callbacks',
      ['main', 'main', 'spare'].map((endpoint) => ({ tenant, endpoint, delay: '9d', body: {} })),
    );
    await until(async () => (await stored(`/tenants/${tenant}/open-callbacks`)).open === 3);

    const page = await fixture.visit(test, `/tenants/${tenant}`);
    const dialog = page.getByRole('dialog');
    await button(page, 'Pause').click();
    await shows(dialog, /3 callbacks are open\. They wait/);
    await api.post(`/v1/tenants/${tenant}/pause`);
    // The page loads its data anew when its tab is shown.
    await page.evaluate('document.dispatchEvent(new Event("visibilitychange", { bubbles: true }))');
    await shows(page.locator('table[aria-label=Endpoints]'), /Tenant paused[^]*Tenant paused/);
    await shows(dialog, /^Pause pausing\?/);
    await save(dialog);
    await dialog.waitFor({ state: 'detached' });
    expect((await stored(`/tenants/${tenant}`)).paused).toBe(true);

    await page.getByRole('link', { name: /^main/ }).first().click();
    await page.getByRole('heading', { name: 'main', exact: true }).waitFor();
    const scheduled = page.getByRole('row', { name: /Scheduled/ });
    await expect.poll(() => scheduled.count(), { timeout: 30_000 }).toBe(2);
    await page.getByRole('link', { name: 'See all' }).click();
    await page.getByRole('heading', { name: 'Callbacks', exact: true }).waitFor();
    await expect.poll(() => scheduled.count(), { timeout: 30_000 }).toBe(2);

    await page.goto(`${fixture.service.url}/tenants/${tenant}`);
    await button(page, 'Remove').click();
    await shows(dialog, /3 callbacks are open\. They fail now/);
    await confirmTwice(page, 'DELETE');
    await page.getByRole('heading', { name: 'Tenants' }).waitFor();
    await submitDialog(page, 'Add tenant', { Name: tenant });
    await shows(
      page.getByRole('region', { name: 'Latest callbacks' }),
      /an earlier tenant of this name[^]*No callbacks yet/,
    );
  });
}
