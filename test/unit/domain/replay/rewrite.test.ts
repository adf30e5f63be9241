import { describe, expect, it } from 'vitest';
import { applyRewrite } from '../../../../src/domain/replay/replay.js';

describe('rewriting an address', () => {
  it.each([
    ['https://a.example/v1/n?x=%2F', 'https://a.example/v1/', 'https://b.example/v2/', 'https://b.example/v2/n?x=%2F'],
    ['https://A.example/n', 'HTTPS://a.EXAMPLE', 'https://b.example', 'https://b.example/n'],
    ['https://a.example/n', 'https://a.example/', 'https://b.example', 'https://b.example/n'],
    ['https://a.example/n', 'https://a.example', 'https://b.example/', 'https://b.example/n'],
    ['http://a.example/n', 'http://', 'https://', 'https://a.example/n'],
    ['https://a.example.org/n', 'https://a.example', 'https://b.example', undefined],
    ['https://a.example:8443/n', 'https://a.example', 'https://b.example', undefined],
    ['https://a.example/v10/n', 'https://a.example/v1', 'https://a.example/v2', undefined],
    ['https://a.example/v1.1', 'https://a.example/v1', 'https://a.example/v2', undefined],
    ['https://a.example/v1/n', 'https://a.example/v1', 'https://a.example/v2', 'https://a.example/v2/n'],
    ['https://a.example/v1', 'https://a.example/v1', 'https://a.example/v2', 'https://a.example/v2'],
    ['https://a.example/?shop=10', 'https://a.example/?shop=1', 'https://a.example/?shop=2', undefined],
    [
      'https://a.example/?shop=1&n',
      'https://a.example/?shop=1',
      'https://a.example/?shop=2',
      'https://a.example/?shop=2&n',
    ],
    ['https://a.example/N', 'https://a.example/n', 'https://b.example', undefined],
    [
      'https://u:p$&@a.example/old',
      'https://u:***@a.example/old',
      'https://a.example/new',
      'https://u:p$&@a.example/new',
    ],
    ['https://u:p@a.example/n', 'https://a.example', 'https://b.example', 'https://b.example/n'],
    ['https://u:p@a.example/n', 'https://a.example', 'https://v:q@a.example', 'https://v:q@a.example/n'],
    [
      'https://a.example/n?token=t&shop=1',
      'https://a.example/n',
      'https://a.example/v2',
      'https://a.example/v2?token=t&shop=1',
    ],
    [
      'https://a.example/n?token=t&shop=1&sig=s',
      'https://a.example',
      'https://b.example',
      'https://b.example/n?shop=1',
    ],
    ['https://a.example/n?token=t&key=k', 'https://a.example', 'https://b.example', 'https://b.example/n'],
    [
      'https://a.example/n?token=t&shop=1',
      'https://a.example/n?token=t',
      'https://b.example/?token=u',
      'https://b.example/?token=u&shop=1',
    ],
    ['https://a.example/n?token=abc', 'https://a.example/n?token=a', 'https://a.example/?token=x', undefined],
    ['https://a.example/n?token=abc', 'https://a.example/n?token=', 'https://a.example/?note=', undefined],
    ['https://a.example/n?token=abc', 'https://a.example/n?', 'https://b.example/', undefined],
  ])('turns %s, from %s to %s, into %s', (url, from, to, expected) => {
    expect(applyRewrite(url, { from, to })).toBe(expected);
  });
});
