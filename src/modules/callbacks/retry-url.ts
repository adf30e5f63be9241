import type { AcceptedCallback } from '../../domain/callback/callback.js';
import type { Command } from '../../domain/callback/input.js';
import { endpointUrlHashOf } from '../../domain/commands/new-url.js';
import type { Directory } from '../../domain/ports.js';
import { MASK, unmaskUrl } from '../../domain/secrets/mask.js';
import { mayCall } from '../../http/connection/ssrf-guard.js';
import type { HttpRoute } from '../../http/route.js';
import { Refusal } from './refusal.js';

/**
 * Checks a retry's new URL, and returns the command's fields for it. `callback` has its credentials decrypted, so that
 * a URL which the caller copied from a reply of the API, masks included, gets its password and tokens back.
 */
export function retryUrl(
  written: string,
  { accepted: { request }, state }: AcceptedCallback,
  directory: Pick<Directory<HttpRoute>, 'route'>,
): Pick<Command, 'url' | 'endpointUrlHash'> {
  const usualUrl = directory.route(request)?.url ?? '';
  const restored = unmaskUrl(written, state.url ?? request.url);
  // Masks for the secrets of the usual URL may stay, as a worker fills those in at each attempt.
  if (restored === undefined && unmaskUrl(written, usualUrl) === undefined) {
    const detail = `has ${MASK} for a password or a token that is not stored for that origin; write it out, or leave it out`;
    throw new Refusal('unknown_secret', detail, 'url');
  }
  const url = restored ?? written;

  // An attempt to such a host would end the callback as failed.
  const { address, allowHosts } = directory.route(request, url) ?? {};
  if (address && !mayCall(address.origin.hostname, allowHosts)) {
    throw new Refusal(
      'host_not_allowed',
      "has a host that is not in the tenant's allowHosts; add it there first",
      'url',
    );
  }
  return { url, endpointUrlHash: request.endpoint === undefined ? undefined : endpointUrlHashOf(usualUrl) };
}
