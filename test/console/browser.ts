import { createRequire } from 'node:module';
import { readFileSync } from 'node:fs';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { expect, type TestContext } from 'vitest';
import which from 'which';
import { KEYS } from '../support/service.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const TIMEOUT_MS = 45_000;
// The headless shell is preferred, because it has no window to draw.
const BROWSERS = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];

export const CHROMIUM =
  process.env.TEST_CHROMIUM ?? BROWSERS.map((name) => which.sync(name, { nothrow: true })).find(Boolean);

if (!CHROMIUM) {
  const advice = 'Chromium was not found. Install it (apt-get install chromium), or set TEST_CHROMIUM to its path.';
  if (process.env.CI) throw new Error(advice);
  process.stderr.write(`Skipping the console's tests: ${advice}\n`);
}

export const PHONE = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true };

export const launch = () => chromium.launch({ executablePath: CHROMIUM ?? undefined, args: ['--disable-gpu'] });

export interface Visit extends BrowserContextOptions {
  /** With `null`, the visit starts signed out. */
  key?: string | null;
  /** An origin that the page may go to besides its own, such as an identity provider's. */
  otherOrigin?: string;
}

/**
 * Opens `url` in a fresh profile. The test fails if the page throws, breaks its content security policy, opens an
 * alert or asks any other origin for anything.
 */
export async function open(
  browser: Browser,
  test: TestContext,
  url: string,
  { key = KEYS.admin, otherOrigin, ...rest }: Visit = {},
) {
  const context = await browser.newContext({
    viewport: { width: 1360, height: 900 },
    permissions: ['clipboard-read', 'clipboard-write'],
    reducedMotion: 'reduce',
    ...rest,
  });
  context.setDefaultTimeout(TIMEOUT_MS);
  const faults: string[] = [];
  const page = await context.newPage();
  await page.exposeFunction('reportFault', (fault: string) => faults.push(fault));
  await page.addInitScript(`addEventListener('securitypolicyviolation', (event) =>
    reportFault('The policy blocked ' + event.effectiveDirective + ' ' + event.blockedURI))`);
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('dialog', (dialog) => faults.push(`An alert: ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => {
    if (![new URL(url).origin, otherOrigin].includes(new URL(request.url()).origin))
      faults.push(`A request to ${request.url()}`);
  });
  test.onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(key === null ? url : `${url}#key=${key}`);
  // Until this appears the key is still being exchanged for a cookie, which a navigation would interrupt.
  await page.getByRole('main').waitFor();
  return page;
}

/** Waits until the element holds the text, or fails with the text that it does hold. */
export async function shows(element: Locator, text: string | RegExp) {
  await expect.poll(() => element.innerText(), { timeout: TIMEOUT_MS }).toMatch(text);
}

export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true });

/** Presses a button, fills in the dialog that it opens, by label, and confirms. */
export async function submitDialog(within: Page | Locator, name: string, fields: Record<string, string> = {}) {
  await button(within, name).click();
  const dialog = within.getByRole('dialog');
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label).fill(value);
  await dialog.locator('[type=submit]').click();
}

/** Returns the accessibility violations that axe finds on the page as it is now. */
export async function violations(page: Page): Promise<string[]> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(AXE);
  const found: any[] = await page.evaluate('axe.run({ resultTypes: ["violations"] }).then((all) => all.violations)');
  return found.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}
