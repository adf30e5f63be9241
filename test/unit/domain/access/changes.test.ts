import { expect, it } from 'vitest';
import { changesBetween, originOnly } from '../../../../src/domain/access/changes.js';

it('lists only the fields that differ, with null for a missing value', () => {
  const changes = changesBetween({ a: 1, b: [1], c: { x: 1, y: undefined } }, { b: [2], c: { x: 1 }, d: false });
  expect(changes).toEqual({ a: { from: 1, to: null }, b: { from: [1], to: [2] }, d: { from: null, to: false } });
});

it('shows that a secret was replaced, and shows neither value', () => {
  const settings = (secret: string) => ({
    url: `https://ann:${secret}@shop.example/?token=${secret}`,
    signing: { scheme: 'github', secrets: [secret] },
    headers: { 'X-Api-Key': secret, 'X-Shop': 'a' },
    auth: { type: 'oauth2', clientSecret: secret },
  });
  const shown = Object.entries(settings('***')).map(([field, value]) => [field, { from: value, to: value }]);
  expect(changesBetween(settings('old'), settings('new'))).toEqual(Object.fromEntries(shown));
});

it("keeps nothing that may be a buyer's data", () => {
  const filter = { tenant: 'shop', id: 'pay-1', reference: 'ann@mail.example', q: 'Ann' };
  expect(changesBetween(undefined, { filter }).filter.to).toEqual({ ...filter, reference: '***', q: '***' });
  expect(originOnly('https://u:p@shop.example/buyers/ann?mail=a')).toBe('https://shop.example');
});
