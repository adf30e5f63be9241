import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { DEFAULT_PATH } from '../../config/config-file.js';
import type { Settings } from '../../config/settings.js';
import { callTenantApi } from './tenant-api.js';
import { HEALTHY } from './merchants.js';

const LOGO =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#0f766e"/>' +
  '<path d="M8 21l6-11 4 7 2-3 4 7z" fill="#fff"/></svg>';

const eventType = (type: string, description: string): [string, object] => [
  type,
  { description, example: { type, order: 'order-1001', amount: 24.99, currency: 'USD' } },
];

const SAMPLE_CONFIG = {
  portal: { name: 'Sample Pay', logo: `data:image/svg+xml;base64,${btoa(LOGO)}`, color: '#0f766e' },
  eventTypes: Object.fromEntries([
    eventType('payment.succeeded', 'A buyer has paid for an order.'),
    eventType('refund.succeeded', 'Money has been returned to a buyer.'),
    eventType('order.expired', 'An order was not paid within 30 minutes.'),
    eventType('subscription.renewing', 'A subscription is about to be charged again.'),
  ]),
};

/** Writes a brand and event types into `folder`, and returns that file's path, unless there is a callbackd.yaml. */
export async function sampleConfigIn(folder: string): Promise<string | undefined> {
  if (existsSync(DEFAULT_PATH)) return undefined;
  const path = join(folder, 'sample.yaml');
  await mkdir(folder, { recursive: true });
  await writeFile(path, stringify(SAMPLE_CONFIG));
  return path;
}

/** Returns a link to the portal of the sample merchant that has endpoints. */
export async function samplePortalLink(settings: Settings): Promise<string> {
  const session = await callTenantApi(settings, 'POST', `${HEALTHY.tenant}/portal-sessions`, {
    user: 'sample',
    expiresIn: '7d',
  });
  return (session as { url: string }).url;
}
