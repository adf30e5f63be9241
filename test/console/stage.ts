import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, type TestContext } from 'vitest';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { type Service, startService } from '../support/service.js';
import { launch, open, type Visit } from './browser.js';

/** A service, a receiver and a browser for the tests of one `describe`. They exist once its first hook has run. */
export function useStage(options?: Parameters<typeof startService>[0]) {
  let browser: Browser;
  const stage = {
    service: undefined as unknown as Service,
    receiver: undefined as unknown as Receiver,
    visit: (test: TestContext, path: string, visit?: Visit) => open(browser, test, stage.service.url + path, visit),
  };
  beforeAll(async () => {
    [browser, stage.service, stage.receiver] = await Promise.all([launch(), startService(options), startReceiver()]);
  });
  afterAll(() => Promise.all([browser?.close(), stage.service?.close(), stage.receiver?.close()]));
  return stage;
}
