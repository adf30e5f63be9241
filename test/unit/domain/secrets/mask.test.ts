import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { maskText, maskUrl, secretsInUrl, unmaskUrl, withoutSecrets } from '../../../../src/domain/secrets/mask.js';
import { rerouted, routeTo } from '../../../../src/tenants/routes.js';
import { UNREGISTERED } from '../../../../src/tenants/route-settings.js';
import { quote } from '../../../../src/domain/text/quote.js';

const base = 'https://shop.example/notify';

describe("a URL's query", () => {
  it.each([
    ['?token=abc', '?token=***'],
    ['?shop=1&Access_Token=a%2Bb==&x=%zz#top', '?shop=1&Access_Token=***&x=%zz#top'],
    ['?apiKey=1&client_secret=2&password=3&pwd=4', '?apiKey=***&client_secret=***&password=***&pwd=***'],
    ['?auth%5Btoken%5D=abc', '?auth%5Btoken%5D=***'],
    ['?sv=1.0&sig=abc', '?sv=1.0&sig=***'],
    [`?code=${'a'.repeat(54)}==`, '?code=***'],
    ['?shop=1;token=abc', '?shop=1;token=***'],
    ['?next=/back?token=abc&shop=1', '?next=/back?token=***&shop=1'],
    ['#access_token=abc', '#access_token=***'],
  ])('%s is shown as %s', (written, shown) => expect(maskUrl(base + written)).toBe(base + shown));

  it.each(['?order=token', '?token=&key', '?code=SUCCESS', '?design=1&bypass=1', '?idempotency_key=7', '/token=abc'])(
    '%s holds no secret',
    (written) => expect(maskUrl(base + written)).toBe(base + written),
  );

  it.each([
    ['https://me:***@shop.example/new?token=***', 'https://me:pass@shop.example/new?token=abc'],
    ['https://SHOP.example:443/?key=***&token=new&key=***', 'https://SHOP.example:443/?key=1&token=new&key=2'],
    ['https://shop.example/?note=***', 'https://shop.example/?note=***'],
    ['https://shop.example/?secret=***', undefined],
    ['https://shop.example/?token=***&token=***', undefined],
    ['https://shop.example.org/?token=***', undefined],
    ['http://shop.example/?token=***', undefined],
  ])('%s, replacing a stored URL that has secrets, is unmasked to %s', (written, meant) => {
    const stored = 'https://me:pass@shop.example/old?token=abc&key=1&key=2';
    expect(unmaskUrl(written, stored)).toBe(meant);
  });

  it.each([
    ['https://shop.example/old?token=abc', '/new?shop=1&token=abc'],
    ['https://shop.example/old', '/new?shop=1'],
    ['https://moved.example/old?token=abc', '/new?shop=1'],
  ])('has a mask filled in from the usual address %s, or else left out', (usual, target) => {
    const route = routeTo({ tenant: 'shop', endpoint: 'main' }, usual, UNREGISTERED);
    const { address } = rerouted(route, 'https://me:***@shop.example/new?shop=1&token=***', UNREGISTERED);
    expect([address?.target, address?.origin.basic]).toEqual([target, undefined]);
  });

  it('is restored exactly from its masked form, whatever it holds', () => {
    const pieces = fc.constantFrom('?', '&', '=', ';', '#', '@', '%', 'token', 'code', 'sig', 'a', 'x'.repeat(16));
    const comesBack = (query: string[]) => {
      const url = `${base}?${query.join('')}`;
      expect(unmaskUrl(maskUrl(url), url)).toBe(url);
      expect(secretsInUrl(url).length > 0).toBe(maskUrl(url) !== url);
      const bare = withoutSecrets(url, () => false);
      expect([bare.includes('\n'), secretsInUrl(bare)]).toEqual([false, []]);
    };
    fc.assert(fc.property(fc.array(pieces, { maxLength: 14, size: 'max' }), comesBack), { seed: 7, numRuns: 3000 });
  });
});

describe('a value that a message quotes', () => {
  it.each([
    ['https://ann:hunter2@shop.example/n', 'https://ann:***@shop.example/n'],
    ['POST https://hunter2@shop.example', 'POST https://***@shop.example'],
    ['ann:hunter2@shop.example/n', 'ann:***@shop.example/n'],
    ['mongodb://ann:hun/ter 2@db', 'mongodb://ann:***@db'],
    ['/notify?order=1&token=hunter2', '/notify?order=1&token=***'],
    ['Bearer hunter2', 'Bearer ***'],
    ['Authorization: Basic aHVudGVyMg==', 'Authorization: Basic ***'],
    [`https://ann:${'hunter2'.repeat(40)}@shop.example`, 'https://ann:***@shop.example'],
    ['ann@shop.example', 'ann@shop.example'],
    ['https://shop.example:8443/n?order=1', 'https://shop.example:8443/n?order=1'],
    ['2026-03-01 10:00', '2026-03-01 10:00'],
  ])('%s is shown as %s', (written, shown) => {
    expect(quote(written)).toBe(`"${shown}"`);
    const message = `has no endpoint "${shown}"; register it first`;
    expect(maskText(`has no endpoint "${written}"; register it first`)).toBe(message);
    expect(maskText(message)).toBe(message);
  });
});
