import { parseDuration, SECOND } from '../text/duration.js';
import type { Policies, Policy } from './policy.js';

export const DEFAULT_POLICY = 'default';

/** Builds a policy, with defaults for everything that is not given. */
export function definePolicy(name: string, given: Partial<Policy> & Pick<Policy, 'ladder'>): Policy {
  const defaults: Omit<Policy, 'name' | 'ladder'> = {
    maxAttempts: given.ladder.length + 1,
    jitter: 0,
    ack: {},
    method: 'POST',
    connectTimeout: 5 * SECOND,
    timeout: 15 * SECOND,
    giveUpOn: [410],
  };
  return { ...defaults, ...given, name };
}

function preset(name: string, steps: string, given: Partial<Policy>): [string, Policy] {
  const ladder = steps.split(' ').flatMap((step) => parseDuration(step) ?? []);
  return [name, definePolicy(name, { ...given, ladder })];
}

const WECHAT_PAY_LADDER = '15s 15s 30s 3m 10m 20m 30m 30m 30m 1h 3h 3h 3h 6h 6h';
const WECHAT_PAY_ACK = { xml: 'return_code', equals: 'SUCCESS' };
const SUCCESS_IN_ANY_CASE = { equals: 'success', ignoreCase: true };

export const PRESETS: Policies = new Map([
  preset(DEFAULT_POLICY, '5s 10s 30s 1m 2m 5m 10m 30m 1h 2h', { maxAttempts: 22 }),
  preset('stepped', '1s 5s 10s 30s 1m 5m 10m 30m 1h 2h', {
    ack: { equals: 'true' },
    connectTimeout: 3 * SECOND,
    timeout: 7 * SECOND,
  }),
  preset('roncoo', '1m 2m 5m 15m', { ack: SUCCESS_IN_ANY_CASE, method: 'GET' }),
  preset('quick', '5s 30s 2m', { ack: { equals: 'success' } }),
  preset('wechatpay-classic', '15s 15s 30s 3m 30m 30m 30m 30m 1h', { ack: WECHAT_PAY_ACK }),
  preset('wechatpay-v2', WECHAT_PAY_LADDER, { ack: WECHAT_PAY_ACK }),
  preset('wechatpay-v3', WECHAT_PAY_LADDER, { ack: { status: [200, 204] }, timeout: 5 * SECOND }),
  preset('alipay', '2m 10m 10m 1h 2h 6h 15h', { ack: SUCCESS_IN_ANY_CASE }),
  preset('standard-webhooks', '5s 5m 30m 2h 5h 10h 14h 20h 24h', { jitter: 0.1 }),
]);
