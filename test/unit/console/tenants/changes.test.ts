import { describe, expect, it } from 'vitest';
import { endpointChange, tenantChange } from '../../../../console/src/tenants/changes.js';

const stored = (fields): any => fields;

describe('saving a form', () => {
  it('reads a list with commas, spaces or both', () => {
    const { allowHosts } = tenantChange({ allowHosts: 'a.example,b.example  *.c.example, ' });
    expect(allowHosts).toEqual(['a.example', 'b.example', '*.c.example']);
  });

  it('removes a list that was emptied, but never turns "none" into "all"', () => {
    expect(tenantChange({}, stored({ allowHosts: ['a.example'] })).allowHosts).toBeNull();
    expect(tenantChange({}, stored({ allowHosts: [] })).allowHosts).toEqual([]);
    expect(endpointChange({}, stored({ types: [] })).types).toEqual([]);
  });

  it('removes the headers whose lines are gone, and not one that only changed its case', () => {
    const old = stored({ headers: { 'X-Old': '1', 'X-Api-Key': '***' } });
    expect(endpointChange({ headers: 'x-api-key:***\r\n\n X-At : 10:30 ' }, old).headers).toEqual({
      'X-Old': null,
      'x-api-key': '***',
      'X-At': '10:30',
    });
  });

  it('takes a key in PEM as one secret, and any other line as another', () => {
    const pem = '-----BEGIN PRIVATE KEY-----\nabc\ndef\n-----END PRIVATE KEY-----';
    const values = { 'signing.scheme': 'wechatpay-v3', 'signing.secrets': `${pem}\n\n ***`, 'signing.serial': '51' };
    expect(tenantChange(values).signing).toEqual({ scheme: 'wechatpay-v3', secrets: [pem, '***'], serial: '51' });
  });

  it("removes the token request's parameters that were emptied", () => {
    const { auth } = endpointChange({ 'auth.type': 'oauth2', 'auth.audience': 'api' });
    expect(auth).toEqual({ type: 'oauth2', audience: 'api', scope: null, resource: null });
  });

  it.each([
    ['X-A: 1\nsecret', 'Line 2 of the headers has no colon'],
    ['X-A: 1\nx-a: 2', 'given twice'],
  ])('refuses the headers %j', (headers, message) => {
    expect(() => endpointChange({ headers })).toThrow(message);
  });
});
