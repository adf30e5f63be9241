import type { Accepted, State } from '../callback/callback.js';

/**
 * What an erasure keeps of a request. It lists what stays, so that a field that is added later is erased by default.
 * The hash stays, since it tells a repeat of the request from a conflict.
 */
export function erasedAccepted({ request, hash, policy, requestedAt, read }: Accepted): Accepted {
  const { id, tenant, type, endpoint, url, method, deliverAt, delay, expiresAt } = request;
  return {
    request: { id, tenant, type, endpoint, url: originOf(url), method, deliverAt, delay, expiresAt },
    bodyBytes: 0,
    hash,
    // A request's own rule for an acknowledgement may quote the order.
    policy: request.ack ? { ...policy, ack: {} } : policy,
    requestedAt,
    read,
  };
}

export function erasedState(state: State): State {
  return { ...state, version: state.version + 1, erased: true, url: originOf(state.url), sealedUrl: undefined };
}

function originOf(url: string | undefined): string | undefined {
  return url === undefined ? undefined : URL.parse(url)?.origin;
}
