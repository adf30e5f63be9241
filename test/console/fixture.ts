import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, type TestContext } from 'vitest';
import type { Instance } from '../support/instance.js';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { type Service, startService } from '../support/service.js';
import { launch, open, type Visit } from './browser.js';

/**
 * Sets up a service, a receiver and a browser for the tests of one `describe`. They exist once its first hook has run.
 */
export function useConsoleFixture(options?: Parameters<typeof startService>[0]) {
  let browser: Browser;
  const fixture = {
    service: undefined as unknown as Service,
    receiver: undefined as unknown as Receiver,
    visit: (test: TestContext, path: string, { on, ...visit }: Visit & { on?: Instance } = {}) =>
      open(browser, test, (on ?? fixture.service).url + path, visit),
  };
  beforeAll(async () => {
    [browser, fixture.service, fixture.receiver] = await Promise.all([
      launch(),
      startService(options),
      startReceiver(),
    ]);
  });
  afterAll(() => Promise.all([browser?.close(), fixture.service?.close(), fixture.receiver?.close()]));
  return fixture;
}
