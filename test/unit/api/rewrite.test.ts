import { describe, expect, it } from 'vitest';
import { rewritten } from '../../../src/callback/replay.js';

describe('rewriting an address', () => {
  it.each([
    ['https://a.example/v1/n?x=%2F', 'https://a.example/v1/', 'https://b.example/v2/', 'https://b.example/v2/n?x=%2F'],
    ['https://A.example/n', 'HTTPS://a.EXAMPLE', 'https://b.example', 'https://b.example/n'],
    ['https://a.example/n', 'https://a.example/', 'https://b.example', 'https://b.example/n'],
    ['https://a.example/n', 'https://a.example', 'https://b.example/', 'https://b.example/n'],
    ['http://a.example/n', 'http://', 'https://', 'https://a.example/n'],
    ['https://a.example.org/n', 'https://a.example', 'https://b.example', undefined],
    ['https://a.example:8443/n', 'https://a.example', 'https://b.example', undefined],
    ['https://a.example/N', 'https://a.example/n', 'https://b.example', undefined],
    [
      'https://u:p$&@a.example/old',
      'https://u:***@a.example/old',
      'https://a.example/new',
      'https://u:p$&@a.example/new',
    ],
    ['https://u:p@a.example/n', 'https://a.example', 'https://b.example', 'https://b.example/n'],
    ['https://u:p@a.example/n', 'https://a.example', 'https://v:q@a.example', 'https://v:q@a.example/n'],
  ])('turns %s, from %s to %s, into %s', (url, from, to, expected) => {
    expect(rewritten(url, { from, to })).toBe(expected);
  });
});
