import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { choosePolicy } from '../../../../src/domain/policy/choose-policy.js';
import { formatDuration, HOUR, parseDuration } from '../../../../src/domain/text/duration.js';
import { ladderLength } from '../../../../src/domain/policy/ladder.js';
import { PRESETS } from '../../../../src/domain/policy/presets.js';
import { request } from '../../contract/reading.js';

const chosen = (fields, fallback?): any => choosePolicy(PRESETS, request(fields), fallback);

describe('the presets', () => {
  const success = { equals: 'success', ignoreCase: true };
  const returnCode = { xml: 'return_code', equals: 'SUCCESS' };
  const v2 = '15s 15s 30s 3m 10m 20m 30m 30m 30m 1h 3h 3h 3h 6h 6h';
  const usual = { jitter: 0, ack: {}, method: 'POST', connectTimeout: 5000, timeout: 15_000, giveUpOn: [410] };

  it.each([
    ['default', '5s 10s 30s 1m 2m 5m 10m 30m 1h 2h', 22, {}],
    [
      'stepped',
      '1s 5s 10s 30s 1m 5m 10m 30m 1h 2h',
      11,
      { ack: { equals: 'true' }, connectTimeout: 3e3, timeout: 7e3 },
    ],
    ['roncoo', '1m 2m 5m 15m', 5, { ack: success, method: 'GET' }],
    ['quick', '5s 30s 2m', 4, { ack: { equals: 'success' } }],
    ['wechatpay-classic', '15s 15s 30s 3m 30m 30m 30m 30m 1h', 10, { ack: returnCode }],
    ['wechatpay-v2', v2, 16, { ack: returnCode }],
    ['wechatpay-v3', v2, 16, { ack: { status: [200, 204] }, timeout: 5000 }],
    ['alipay', '2m 10m 10m 1h 2h 6h 15h', 8, { ack: success }],
    ['standard-webhooks', '5s 5m 30m 2h 5h 10h 14h 20h 1d', 10, { jitter: 0.1 }],
  ])('include %s', (name, steps, maxAttempts, rest) => {
    const { ladder, ...policy } = chosen({ policy: name });
    expect(ladder.map(formatDuration).join(' ')).toBe(steps);
    expect(policy).toEqual({ name, maxAttempts, ...usual, ...rest });
  });

  it('match the table in docs/policies.md', () => {
    const page = readFileSync(new URL('../../../../docs/policies.md', import.meta.url), 'utf8');
    const rows = [...page.matchAll(/^\| `([\w-]+)` +\| (\d[^|]*?) +\| (\d+) /gm)];
    expect(rows.map(([, name, steps, attempts]) => [name, steps.split(' ').map(parseDuration), +attempts])).toEqual(
      [...PRESETS.values()].map(({ name, ladder, maxAttempts }) => [name, ladder, maxAttempts]),
    );
  });

  it('keep trying for about 26 hours by default', () => expect(ladderLength(chosen({})) / HOUR).toBeCloseTo(26, 0));
});

describe("a request's policy", () => {
  it("is the one that it names, or else its endpoint's or tenant's, or else the default", () => {
    const names = [chosen({ policy: 'quick' }, 'alipay'), chosen({}, 'alipay'), chosen({})].map(({ name }) => name);
    expect(names).toEqual(['quick', 'alipay', 'default']);
  });

  it('may be named in capitals, or with spaces around', () =>
    expect(chosen({ policy: ' Alipay ' }).name).toBe('alipay'));

  it.each([
    [{ ladder: ['1s', '2s'] }, { ladder: [1000, 2000], maxAttempts: 3 }],
    [{ ladder: [] }, { ladder: [], maxAttempts: 1 }],
    [
      { ladder: ['1s'], maxAttempts: 9 },
      { ladder: [1000], maxAttempts: 9 },
    ],
    [{ maxAttempts: 2 }, { maxAttempts: 2 }],
    [{ ack: { status: [204] } }, { ack: { status: [204] } }],
    [
      { timeout: '2s', method: 'PUT' },
      { timeout: 2000, method: 'PUT' },
    ],
  ])('is overridden by %j, and keeps its other settings', (fields, changed) => {
    expect(chosen({ policy: 'alipay', ...fields })).toEqual({ ...PRESETS.get('alipay'), ...changed });
  });

  it.each([
    [{ policy: 'WeChatPay_v3' }, undefined, 'policy "WeChatPay_v3" does not exist; write wechatpay-v3'],
    [{ policy: 'constructor' }, undefined, 'write one of default, stepped'],
    [{}, 'removed', `the tenant's or endpoint's policy "removed" does not exist`],
  ])('must exist: %j', (fields, fallback, message) => {
    expect(chosen(fields, fallback)).toMatchObject({
      reason: 'unknown_policy',
      id: 'pay-1',
      message: expect.stringContaining(message),
    });
  });

  it('needs a ladder step if it allows a second attempt', () => {
    expect(chosen({ ladder: [], maxAttempts: 2 }).reason).toBe('invalid');
  });
});

describe('an unknown field in place of a body', () => {
  it.each(['payload', 'content', 'Params'])('makes a POST invalid: %s', (name) => {
    expect(chosen({ body: null, [name]: { order: 1 } })).toMatchObject({
      reason: 'invalid',
      message: expect.stringContaining(`"${name}"; write the content as body`),
    });
  });

  it.each(['PUT', 'PATCH'])('makes a %s invalid too', (method) => {
    expect(chosen({ method, body: null, data: { order: 1 } }).message).toContain(`this ${method} has no body`);
  });

  it.each([
    { method: 'GET' },
    { method: 'DELETE' },
    { policy: 'roncoo' },
    { body: '' },
    { form: { a: 'b' } },
    { payload: null },
  ])('is ignored with %j', (fields) => expect(chosen({ body: null, payload: 1, ...fields }).reason).toBeUndefined());
});
