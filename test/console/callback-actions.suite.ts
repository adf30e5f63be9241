import type { Page } from 'playwright-core';
import { describe, expect, it } from 'vitest';
import { KEYS } from '../support/service.js';
import { until } from '../support/until.js';
import { button, shows, submitDialog, violations } from './browser.js';
import type { useConsoleFixture } from './fixture.js';

const dialog = (page: Page) => page.getByRole('dialog');
const confirm = (page: Page) => dialog(page).locator('[type=submit]');
const region = (page: Page, name: string) => page.getByRole('region', { name, includeHidden: true });
const timeline = (page: Page) => page.getByRole('list', { name: 'Timeline' });
const localTime = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(0, 16);

/** The actions on a callback's page. They share the service of the file that calls this. */
export function describeCallbackActions(fixture: ReturnType<typeof useConsoleFixture>) {
  describe("a callback's actions", () => {
    it('send once, though the reply is lost and a colleague confirms the same', async (test) => {
      const { service, receiver } = fixture;
      await service.produce({ id: 'lost-reply', url: receiver.url('/lost-reply', 410), body: {} });
      await service.outcome('lost-reply');
      const [ann, bob] = await Promise.all(
        [KEYS.operate, KEYS.admin].map((key) => fixture.visit(test, '/callbacks/lost-reply', { key })),
      );
      await button(bob, 'Send again').click();

      await ann.route('**/retry?*', (route) => route.fetch().then(() => route.abort()), { times: 1 });
      await submitDialog(ann, 'Send again');
      await shows(dialog(ann).getByRole('alert'), /may or may not have been done/);
      await service.outcome({ id: 'lost-reply', round: 2 });
      await confirm(ann).dblclick();
      await dialog(ann).waitFor({ state: 'detached' });
      await shows(
        timeline(ann),
        /Attempt 1[^]*Asked to send again\s+round 2, by the key CALLBACKD_API_KEY_OPERATE[^]*Attempt 1/,
      );

      await confirm(bob).click();
      await shows(dialog(bob).getByRole('alert'), /Not sent: it has ended or been sent again since you opened/);
      expect((await service.api.get('/v1/callbacks/lost-reply')).body).toMatchObject({ round: 2, commands: [{}] });
      expect(receiver.at('/lost-reply')).toHaveLength(2);
    });

    it('keep their meaning when the callback is delivered, and report a cancel that came too late', async (test) => {
      const { service, receiver } = fixture;
      const [ann, bob] = await Promise.all([0, 1].map(() => fixture.visit(test, '/callbacks/racing')));
      let answer;
      const url = receiver.url('/racing', () => new Promise((resolve) => (answer = resolve)));
      await service.produce({ id: 'racing', url, body: {}, timeout: '60s' });
      await button(ann, 'Retry now').click();
      await submitDialog(bob, 'Cancel');
      await shows(bob.getByRole('status'), /Not cancelled yet: an attempt is in flight/);

      answer(200);
      await shows(region(bob, 'Too late'), /A cancel came too late[^]*the receiver had acknowledged/);
      await shows(timeline(bob), /Cancel\s+Too late[^]*Acknowledged/);
      expect(await violations(bob)).toEqual([]);

      await shows(region(ann, 'Where it stands'), /Delivered/);
      await shows(dialog(ann), /^Make the next attempt now\?[^]*Retry now/);
      await confirm(ann).click();
      await shows(dialog(ann).getByRole('alert'), /Not sent: it is too late, as the receiver has acknowledged/);
      expect(receiver.at('/racing')).toHaveLength(1);
    });

    it("refuse in the screen's words, and say where a callback goes and what it waits for", async (test) => {
      const { service, receiver } = fixture;
      const endpoint = '/v1/tenants/bakery/endpoints/orders';
      await service.api.put(endpoint, { url: receiver.url('/bakery/1') });
      const expiresAt = new Date(Date.now() + 7_200_000);
      await service.produce({ id: 'bread', tenant: 'bakery', endpoint: 'orders', body: {}, delay: '1h', expiresAt });
      const page = await fixture.visit(test, '/callbacks/bread?tenant=bakery', { timezoneId: 'UTC' });

      await submitDialog(page, 'Reschedule', { 'Next attempt': localTime(-1) });
      await shows(dialog(page).getByRole('alert'), /^Not rescheduled: that time has passed/);
      await dialog(page).getByLabel('Next attempt').fill(localTime(3));
      await confirm(page).click();
      await shows(dialog(page).getByRole('alert'), /^Not rescheduled: it expires by then/);
      await button(page, 'Go back').click();

      await service.api.post('/v1/tenants/bakery/pause');
      await shows(region(page, 'Where it stands'), /^Paused\s+Its tenant is paused/);
      await submitDialog(page, 'Retry now', { 'New address': 'shop.example' });
      await shows(dialog(page).getByRole('alert'), /^Not sent: the new address is not valid/);
      await dialog(page).getByLabel('New address').fill(`http://localhost:${receiver.port}/bakery/once`);
      await confirm(page).click();
      await shows(page.getByRole('status'), /Not sent yet/);
      const request = region(page, 'Request');
      await shows(request, /bakery\/once[^]*until this round ends or the endpoint moves[^]*none of the endpoint’s/);

      await service.api.patch(endpoint, { url: receiver.url('/bakery/2') });
      await shows(request, /bakery\/2\s+content-type/);
      await service.api.post('/v1/tenants/bakery/resume');
      await until(() => receiver.at('/bakery/2').length > 0);
      expect(receiver.at('/bakery/once')).toEqual([]);
    });
  });
}
