import { randomInt } from 'node:crypto';

export interface Call {
  path: string;
  /** The `callbackd-attempt` header. */
  attempt: number;
}

export type Answer = { status: number; body?: string; headers?: Record<string, string>; afterMs?: number } | 'reset';

export interface Merchant {
  tenant: string;
  /** The merchant's share of the orders, relative to the other merchants' shares. */
  share: number;
  /** The path that the merchant's notices go to. Without it, they go to every endpoint that subscribes. */
  path?: string;
  /** The tenant's settings, if it is registered. */
  settings?: object;
  /** The endpoints by name, each with a `path` in place of its `url`. */
  endpoints?: Record<string, { path: string; types: string[]; auth?: object }>;
  paused?: boolean;
  /** The format of the merchant's notices, if it is not JSON. */
  format?: 'form' | 'xml';
  ladder?: string[];
  answer(call: Call): Answer;
}

const reply = (body: string, status = 200): Answer => ({ status, body, afterMs: randomInt(20, 180) });
const oneIn = (count: number): boolean => randomInt(count) === 0;
const xmlReply = (code: string): string => `<xml><return_code><![CDATA[${code}]]></return_code></xml>`;
const GATEWAY_PAGE = '<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>';

/** The merchant that `dev` suggests calling. It refuses each first attempt. */
export const TRIAL = {
  tenant: 'trial',
  answer: ({ attempt }: Call) => (attempt > 1 ? reply('success') : reply('', 503)),
};

/** This merchant answers `OK`, but its policy needs `success`. */
export const WRONG_WORD: Merchant = {
  tenant: 'pixel-arcade',
  share: 3,
  path: '/payments/notify',
  settings: { policy: 'quick' },
  answer: () => reply('OK'),
};

export const HEALTHY: Merchant = {
  tenant: 'acme-books',
  share: 36,
  settings: {
    signing: { scheme: 'standard-webhooks', secrets: [`whsec_${btoa('a sample secret, and no real one')}`] },
    // A URL that is set in the portal may use only the tenant's own networks.
    allowNetworks: ['127.0.0.0/8', '::1'],
  },
  endpoints: {
    orders: { path: '/webhooks/orders', types: ['payment.*', 'order.*', 'subscription.*'] },
    accounting: { path: '/webhooks/ledger', types: ['refund.*'], auth: { type: 'bearer', token: 'sample-token' } },
  },
  answer: () => reply('{"received":true}'),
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
    answer: () => (oneIn(40) ? reply('fail') : reply('success')),
  },
  {
    tenant: 'jade-noodles',
    share: 14,
    path: '/wxpay/notify',
    settings: { policy: 'wechatpay-v2' },
    format: 'xml',
    answer: () => reply(xmlReply(oneIn(15) ? 'FAIL' : 'SUCCESS')),
  },
  {
    tenant: 'northwind-outdoor',
    share: 14,
    path: '/api/payment-events',
    answer() {
      if (oneIn(5)) return reply('{"error":"database is locked"}', 500);
      if (oneIn(8)) return reply(GATEWAY_PAGE, 502);
      return oneIn(20) ? { status: 429, headers: { 'retry-after': '60' } } : reply('', 204);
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
    answer: ({ path }) =>
      path.startsWith('/v2/') ? reply('ok') : reply('This address is retired. Use /v2/notify.', 410),
  },
  {
    tenant: 'copper-kettle',
    share: 1,
    path: '/notify',
    ladder: ['5s', '10s'],
    answer: () => ({ status: 302, headers: { location: '/login' } }),
  },
  { tenant: 'maple-music', share: 1, path: '/notify', settings: {}, paused: true, answer: () => reply('ok') },
];
