import { randomInt } from 'node:crypto';
import type { Settings } from '../../config/settings.js';
import { systemClock } from '../../runtime/clock.js';
import { repeat } from '../../runtime/repeat.js';
import { domainProducer } from '../producer.js';
import { type Merchant, MERCHANTS, WRONG_WORD } from './merchants.js';
import { Notices, type SampleRecord } from './notices.js';
import type { MerchantServer } from './server.js';
import { callTenantApi } from './tenant-api.js';

/**
 * The number of orders in each of the first seconds. It is high, so that the console has something of each kind at
 * once.
 */
const INITIAL_BURST = [20, 30, 40, 50, 50, 50];
const EVERY_MS = 1000;
const BUSY_EVERY_MS = 7 * 60_000;
const BY_SHARE = MERCHANTS.flatMap((merchant) => Array<Merchant>(merchant.share).fill(merchant));

/** Registers the sample merchants and keeps producing notices about their orders. Returns a function that stops it. */
export async function startTraffic(settings: Settings, server: MerchantServer): Promise<() => Promise<void>> {
  await Promise.all(MERCHANTS.map((merchant) => register(merchant, settings, server)));
  const notices = new Notices(server);
  const producer = domainProducer(settings);
  // Order numbers start from the clock, so that a later run on the same data has new orders.
  let order = Math.floor(Date.now() / 100) % 1e9;

  // The stride shares no factor with the length, so each merchant gets exactly its share.
  const orders = (count: number): SampleRecord[] =>
    Array.from({ length: count }, () => notices.forOrder(BY_SHARE[(++order * 37) % BY_SHARE.length]!, order)).flat();
  const send = (records: SampleRecord[]): Promise<void> =>
    producer.send(
      records.map((record) =>
        typeof record === 'string'
          ? { key: 'cut-short', value: record }
          : { key: `${record.tenant}/${record.id}`, value: JSON.stringify(record) },
      ),
    );
  const burst = [...INITIAL_BURST];
  const pace = (): number =>
    burst.shift() ?? randomInt(2) + Math.round(2 + Math.sin((2 * Math.PI * Date.now()) / BUSY_EVERY_MS));

  await send([notices.paid(WRONG_WORD, 1001), ...orders(pace())]);
  const warn = (error: unknown): void => console.error(`Sample orders were not sent: ${String(error)}`);
  const stop = repeat(systemClock, EVERY_MS, () => send(orders(pace())), warn);
  return () => {
    stop();
    return producer.close();
  };
}

async function register(merchant: Merchant, service: Settings, server: MerchantServer): Promise<void> {
  const { tenant, settings, endpoints = {}, paused } = merchant;
  if (settings) await callTenantApi(service, 'PUT', tenant, settings);
  for (const [name, { path, ...endpoint }] of Object.entries(endpoints)) {
    await callTenantApi(service, 'PUT', `${tenant}/endpoints/${name}`, { ...endpoint, url: server.url(tenant, path) });
  }
  if (paused) await callTenantApi(service, 'POST', `${tenant}/pause`, {});
}
