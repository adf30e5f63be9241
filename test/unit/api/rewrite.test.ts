import { describe, expect, it } from 'vitest';
import { replayCommand, rewritten } from '../../../src/callback/replay.js';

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

describe("a replay's member, when its turn comes", () => {
  const commandFor = (was, state, request = {}) => {
    const accepted = { request: { tenant: 't', id: 'i', url: 'https://a.example/', ...request } };
    const callback = { key: 'k', accepted, state: { round: 1, status: was, ...state } };
    return replayCommand({ id: 'rpl_1' }, { key: 'k', round: 1, status: was }, callback as never, 1000);
  };

  it.each([
    ['failed', {}],
    ['delivered', {}],
    ['retrying', { status: 'failed' }],
  ])('is retried if it was %s and is now %j', (was, state) => {
    expect(commandFor(was, state)).toEqual({ action: 'retry', tenant: 't', id: 'i', commandId: 'rpl_1' });
  });

  it.each([
    ['failed', { erased: true }, {}],
    ['failed', { round: 2 }, {}],
    ['retrying', { status: 'delivered' }, {}],
    ['scheduled', { status: 'cancelled' }, {}],
    ['failed', {}, { expiresAt: 1000 }],
  ])('is skipped if it was %s and is now %j %j', (was, state, request) => {
    expect(commandFor(was, state, request)).toBeUndefined();
  });
});
