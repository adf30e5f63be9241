import { describe, expect, it } from 'vitest';
import { applyCommand } from '../../../../src/domain/commands/commands.js';
import { endpointUrlHashOf, withoutLapsedUrl } from '../../../../src/domain/commands/new-url.js';
import { asMatched } from '../../../../src/domain/replay/condition.js';
import { urlOf } from '../../../../src/domain/replay/replay.js';
import { afterAttempt, at, draft, refused, T0, withState } from '../drafts.js';

const NEW = 'https://new.example/';
const ENDPOINT = 'https://ann:secret@shop.example/hook';
const retried = (callback, fields = {}) => {
  const command = { action: 'retry', tenant: 'shop', id: 'pay-1', dedupeId: crypto.randomUUID(), at: T0, ...fields };
  return withState(callback, applyCommand(callback, command, at(T0))!);
};
const failed = (callback) => afterAttempt(callback, refused(410));
const toEndpoint = () => failed(draft({ url: undefined, endpoint: 'orders' }));

describe("a retry's new URL", () => {
  it('holds for later rounds of a callback that has a URL of its own', () => {
    const ended = failed(retried(failed(draft()), { url: NEW }));
    expect([urlOf(ended), retried(ended).state.url]).toEqual([NEW, NEW]);
  });

  it('holds for all attempts of one round with `once`, and for no later round', () => {
    const open = afterAttempt(retried(failed(draft()), { url: NEW, once: true }), refused(500));
    expect(open.state.ownHost).toBe(new URL(open.accepted.request.url!).host);
    expect(urlOf(retried(open))).toBe(NEW);
    expect([urlOf(failed(open)), retried(failed(open)).state.url]).toEqual(['https://shop.example/', undefined]);
  });

  it("ends with the round of an endpoint's callback, also if format 1 stored it", () => {
    const ended = failed(retried(toEndpoint(), { url: NEW, sealedUrl: 'sealed' }));
    expect(retried(ended).state).toMatchObject({ round: 3, url: undefined, sealedUrl: undefined });
  });

  it.each([
    ['holds while the endpoint stays', ENDPOINT, NEW],
    ['holds when the endpoint gets a new password', ENDPOINT.replace('secret', 'other'), NEW],
    ['lapses when the endpoint moves', 'https://shop.example/v2', undefined],
  ])('%s', (_, url, expected) => {
    const open = retried(toEndpoint(), { url: NEW, endpointUrlHash: endpointUrlHashOf(ENDPOINT) });
    expect(withoutLapsedUrl(open, { route: () => ({ url }) }).state.url).toBe(expected);
  });

  it('is not made permanent by a replay that corrects it', () => {
    const open = retried(draft(), { url: NEW, once: true });
    const corrected = retried(open, { url: `${NEW}v2`, matched: asMatched(open.state) });
    expect([urlOf(corrected), urlOf(failed(corrected))]).toEqual([`${NEW}v2`, 'https://shop.example/']);
  });

  it("is not rewritten by a replay for an endpoint's callback", () => {
    expect(urlOf(retried(toEndpoint(), { url: NEW }))).toBeUndefined();
  });
});
