import { describe, expect, it } from 'vitest';
import { read, rejection, request, url } from './reading.js';

const advice = (written: string, meant: string) => ({
  reason: 'invalid',
  message: expect.stringContaining(`${written} is not a known field; write ${meant},`),
});
const command = (fields) => read(JSON.stringify({ id: 'pay-1', ...fields }));

describe('an unknown field of a request', () => {
  const MISNAMED = {
    tenant: 'tenantId tenant_id TenantID tenantName tennant tenent tennantId x-tenant-id tenant.id',
    delay: 'dealy edlay dely delayMs delay_seconds delayInMinutes delayTime initialDelay',
    deliverAt: 'deliveryAt delivrAt deliverAfter deliverTime deliverAtMs',
    expiresAt: 'expireAt expires expiry expiresIn expiration expireTime expirationTime',
    orderingKey: 'orderKey ordering orderingId oderingKey',
    maxAttempts: 'maxAttempt maxAtempts maxRetries',
    policy: 'policyName retryPolicy polciy',
    type: 'eventType tpye',
    method: 'httpMethod methd',
    headers: 'header httpHeaders',
    timeout: 'timeoutMs timout requestTimeout',
    reference: 'referenceId refrence',
    ladder: 'retryLadder lader',
    ack: 'acks akc',
    action: 'acton actoin',
  };
  const cases = Object.entries(MISNAMED).flatMap(([meant, names]) => names.split(' ').map((name) => [name, meant]));

  it.each(cases)('named %s makes the request invalid, and the message suggests %s', (written, meant) => {
    expect(rejection({ [written]: 'x' })).toMatchObject({ id: 'pay-1', ...advice(written, meant) });
  });

  it.each(
    `priority notifyTimes orderId userId traceId merchantId paymentType time timestamp createdAt eventTime date data
    from to ip app act active relay replay leader preference order amount source version note retries 备注`.split(
      /\s+/,
    ),
  )('named %s is ignored', (written) => {
    expect(request({ id: undefined, [written]: 'x' }).unknownFields).toEqual([written]);
  });

  it('is ignored if the request also has the field that it resembles, or the alternative to that field', () => {
    expect(request({ tenant: 'shop', tenantId: 7 })).toMatchObject({ tenant: 'shop', unknownFields: ['tenantId'] });
    expect(request({ endpointName: 'main', formId: 7 }).unknownFields).toEqual(['endpointName', 'formId']);
  });

  it('is ignored if it is empty, but is invalid if only the known field is empty', () => {
    expect(request({ tenantId: null, dealy: '' })).toEqual(request({}));
    expect(rejection({ tenant: '', tenantId: 'shop' })).toMatchObject(advice('tenantId', 'tenant'));
  });

  it('is recognised as misspelled behind any number of other unknown fields', () => {
    const others = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`column${n}`, n]));
    expect(rejection({ ...others, dealy: '30m' })).toMatchObject(advice('dealy', 'delay'));
    expect(request(others).unknownFields).toHaveLength(20);
  });

  it('is taken for a misspelled id only if the headers have no id either', () => {
    const record = JSON.stringify({ requestId: 'pay-1', url, body: 'paid' });
    expect(rejection(record)).toMatchObject(advice('requestId', 'id'));
    expect(read(record, { headerId: () => 'event-7' }).request.id).toBe('event-7');
  });

  it('is taken for a misspelled endpoint or body if the request has none', () => {
    expect(rejection({ url: undefined, endpointId: 'main' })).toMatchObject(advice('endpointId', 'endpoint'));
    expect(rejection({ method: 'PUT', body: undefined, requestBody: {} })).toMatchObject(advice('requestBody', 'body'));
  });
});

describe('an unknown field of a command', () => {
  it.each([
    [{ action: 'cancel', tenantId: 'shop' }, 'tenantId', 'tenant'],
    [{ action: 'cancel', id: undefined, callbackId: 'pay-1' }, 'callbackId', 'id'],
    [{ action: 'retry', comandId: 'ticket-7' }, 'comandId', 'commandId'],
    [{ action: 'reschedule', deliverAt: 1_800_000_000, dealy: '5m' }, 'dealy', 'delay'],
  ])('makes %j invalid', (fields, written, meant) => {
    expect(command(fields).rejection).toMatchObject(advice(written, meant));
  });

  it('is ignored if the command has no use for the field that it resembles', () => {
    const cancel = command({ action: 'cancel', reason: 'paid', eventType: 'order.paid', delayMs: 5 });
    expect(cancel.command).toEqual({ action: 'cancel', id: 'pay-1', tenant: 'default' });
  });
});
