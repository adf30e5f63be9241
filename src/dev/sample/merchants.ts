import { randomInt } from 'node:crypto';

export interface Call {
  path: string;
  /** The `callbackd-attempt` header. */
  attempt: number;
}

export type Answer = { status: number; body?: string; headers?: Record<string, string>; afterMs?: number } | 'reset';

export interface Merchant {
  tenant: string;
  /** Its part of the orders, against the others' parts. */
  share: number;
  /** Where its notices go. With none, they go to every endpoint that subscribes. */
  path?: string;
  /** The tenant's settings, if it is registered. */
  settings?: object;
  /** By name, each with a `path` in place of its `url`. */
  endpoints?: Record<string, { path: string; types: string[]; auth?: object }>;
  paused?: boolean;
  /** How its notices differ from a JSON one under the tenant's policy. */
  format?: 'form' | 'xml';
  ladder?: string[];
  answer(call: Call): Answer;
}

const now = (body: string, status = 200): Answer => ({ status, body, afterMs: randomInt(20, 180) });
const oneIn = (count: number): boolean => randomInt(count) === 0;
const xmlReply = (code: string): string => `<xml><return_code><![CDATA[${code}]]></return_code></xml>`;
const GATEWAY_PAGE = '<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>';

/** Whom `dev` suggests to call: it refuses each first attempt. */
export const TRIAL = { tenant: 'trial', answer: ({ attempt }: Call) => (attempt > 1 ? now('success') : now('', 503)) };

/** It answers `OK`, where its policy needs `success`. */
export const WRONG_WORD: Merchant = {
  tenant: 'pixel-arcade',
  share: 3,
  path: '/payments/notify',
  settings: { policy: 'quick' },
  answer: () => now('OK'),
};

export const HEALTHY: Merchant = {
  tenant: 'acme-books',
  share: 36,
  settings: {
    signing: { scheme: 'standard-webhooks', secrets: [`whsec_${btoa('a sample secret, and no real one')}`] },
  },
  endpoints: {
    orders: { path: '/webhooks/orders', types: ['payment.*', 'order.*', 'subscription.*'] },
    accounting: { path: '/webhooks/ledger', types: ['refund.*'], auth: { type: 'bearer', token: 'sample-token' } },
  },
  answer: () => now('{"received":true}'),
};

export const MERCHANTS: Merchant[] = [
  HEALTHY,
  WRONG_WORD,
  {
    tenant: 'blue-lotus-tea',
    share: 22,
    path: '/alipay/notify',
    settings: { policy: 'alipay', ratePerSecond: 20 },
    format: 'form',
    answer: () => (oneIn(40) ? now('fail') : now('success')),
  },
  {
    tenant: 'jade-noodles',
    share: 14,
    path: '/wxpay/notify',
    settings: { policy: 'wechatpay-v2' },
    format: 'xml',
    answer: () => now(xmlReply(oneIn(15) ? 'FAIL' : 'SUCCESS')),
  },
  {
    tenant: 'northwind-outdoor',
    share: 14,
    path: '/api/payment-events',
    answer() {
      if (oneIn(5)) return now('{"error":"database is locked"}', 500);
      if (oneIn(8)) return now(GATEWAY_PAGE, 502);
      return oneIn(20) ? { status: 429, headers: { 'retry-after': '60' } } : now('', 204);
    },
  },
  {
    tenant: 'tortoise-travel',
    share: 5,
    path: '/booking/paid',
    settings: { policy: 'stepped', concurrency: 8 },
    answer: () => ({ status: 200, body: 'true', afterMs: randomInt(2000, 9000) }),
  },
  { tenant: 'harbor-florist', share: 3, path: '/hooks/payment', answer: () => 'reset' },
  {
    tenant: 'sunset-records',
    share: 2,
    path: '/v1/notify',
    answer: ({ path }) => (path.startsWith('/v2/') ? now('ok') : now('This address is retired. Use /v2/notify.', 410)),
  },
  {
    tenant: 'copper-kettle',
    share: 1,
    path: '/notify',
    ladder: ['5s', '10s'],
    answer: () => ({ status: 302, headers: { location: '/login' } }),
  },
  { tenant: 'maple-music', share: 1, path: '/notify', settings: {}, paused: true, answer: () => now('ok') },
];
