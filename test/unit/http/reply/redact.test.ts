import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { redacted } from '../../../../src/http/reply/redact.js';
import { startReceiver } from '../../../support/receiver.js';
import { sender, started } from '../test-sender.js';

const send = sender();
const receiver = await started(startReceiver());

const hex = (character: string, digits: number) => character.charCodeAt(0).toString(16).padStart(digits, '0');
const each = (escape: (character: string) => string) => (text: string) => text.replace(/[^a-z\d]/gi, escape);
const ESCAPERS = [
  (text: string) => JSON.stringify(text).slice(1, -1).replaceAll('/', '\\/'),
  each((character) => `\\u${hex(character, 4)}`),
  each((character) => `&#${character.charCodeAt(0)};`),
  each((character) => `&#x${hex(character, 2).toUpperCase()};`),
  encodeURIComponent,
  (text: string) => new URLSearchParams({ _: text }).toString().slice(2),
];

describe('a secret in a reply', () => {
  it.each([
    String.raw`ab+cd/ef\u003d\u003D`,
    'ab&#43;cd/ef==',
    'ab&#x2B;cd&#x2f;ef&#061;=',
    'ab&plus;cd&sol;ef&equals;&equals;',
    'ab%2bcd/ef%3D%3D',
    'ab%252Bcd%252Fef%253D%253D',
    String.raw`ab\u0026#43;cd\/ef\x3d\x3d`,
    'ab cd/ef==',
  ])('is masked when it is written as %s, and the escapes around it stay', (written) => {
    expect(redacted(`&lt;${written}%20${written}`, ['ab+cd/ef=='], 2048)).toBe('&lt;***%20***');
  });

  it('is masked whatever it holds, under any of the usual escapes', () => {
    const secrets = fc.string({ unit: fc.constantFrom(...'gZ7+/=&"<% \\成'.split('')), minLength: 6, maxLength: 30 });
    const isMasked = (inner: string, escape: (text: string) => string) => {
      const secret = `k${inner}k`;
      expect(redacted(`got: ${escape(secret)}.`, [secret], 2048)).toBe('got: ***.');
    };
    fc.assert(fc.property(secrets, fc.constantFrom(...ESCAPERS), isMasked), { seed: 7, numRuns: 2000 });
  });

  it('is masked even if the stored part of the reply ends inside it', () => {
    expect(redacted(`12345 ${ESCAPERS[1]('secret+token==')} more`, ['secret+token=='], 12)).toBe('12345 ***');
  });

  it('is masked whole where it overlaps another', () => {
    expect(redacted('<abcdefghij>', ['abcdefg', 'efghij', 'bcdefg'], 2048)).toBe('<***>');
  });
});

describe.concurrent('an error page is stored without', () => {
  const signing = { scheme: 'standard-webhooks' as const, secrets: [`whsec_${btoa('MARKER-signing')}`] };
  it.each<[string, object, string, string?]>([
    ['the bare token of any scheme', { Authorization: 'Token MARKER-1' }, 'MARKER-1'],
    ['the bare token in another header', { 'X-Api-Key': 'ApiKey MARKER-1' }, 'MARKER-1'],
    ["a scheme's parameter", { Authorization: 'Token token="MARKER-1", v=2' }, 'MARKER-1'],
    ['a secret of several words', { 'X-Secret': 'MARKER and more' }, 'MARKER and more'],
    ['a cookie', { Cookie: 'a=1; sid="MARKER-1"' }, 'MARKER-1'],
    ["a query's token, decoded", {}, 'MARKER+1', '?token=MARKER%2B1'],
    ['the signing secret', {}, btoa('MARKER-signing')],
  ])('%s', async (name, headers, echoed, query = '') => {
    const url = receiver.url(`/${name.replace(/\W/g, '')}`, { body: `{"code": "bad ${echoed}"}` }) + query;
    const result = await send({ url, headers, ack: { json: '/code', equals: 'OK' } }, { tenant: { signing } });
    expect(result.reply.response).toBe('{"code": "bad ***"}');
    expect(result.detail).toContain('`/code` was `bad ***`');
  });
});
