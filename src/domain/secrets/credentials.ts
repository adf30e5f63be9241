import type { Accepted, Callback, State } from '../callback/callback.js';
import { isCredentialHeader, maskHeaders, maskUrl } from './mask.js';
import type { Request } from '../callback/request.js';

// A callback is stored with masks in place of its credentials, and with an encrypted text that restores them.

/**
 * Encrypts (`seal`) and decrypts (`open`) a text, which is bound to its owner. `open` returns undefined if the key is
 * gone.
 */
export interface Sealer {
  seal(text: string, owner: string): string;
  open(sealed: string, owner: string): string | undefined;
  /** The start of every text that `seal` returns. It names the current key. */
  readonly prefix: string;
  /** The prefixes of the older keys, which are used only to decrypt. */
  readonly olderPrefixes: readonly string[];
}

export const requestOwner = (key: string): string => `request ${key}`;
export const urlOwner = (key: string): string => `url ${key}`;

export function hasCredentials({ url, headers }: Pick<Request, 'url' | 'headers'>): boolean {
  for (const name in headers) if (isCredentialHeader(name)) return true;
  return url !== undefined && maskUrl(url) !== url;
}

export function maskedRequest(request: Request): Request {
  const { url, headers } = request;
  return { ...request, url: url && maskUrl(url), headers: headers && maskHeaders(headers) };
}

export function sealAccepted(accepted: Accepted, key: string, sealer: Sealer): Accepted {
  const { request } = accepted;
  if (!hasCredentials(request)) return accepted;
  const sealed = sealer.seal(JSON.stringify({ url: request.url, headers: request.headers }), requestOwner(key));
  return { ...accepted, request: maskedRequest(request), sealed, sealedWith: sealer.prefix };
}

/** Encrypts the address that an operator gave, in a state or a command, if it has credentials. */
export function sealUrl<Holder extends Pick<State, 'url' | 'sealedUrl'>>(
  holder: Holder,
  key: string,
  sealer: Sealer,
): Holder {
  const { url } = holder;
  if (url === undefined || maskUrl(url) === url) return holder;
  return { ...holder, url: maskUrl(url), sealedUrl: sealer.seal(url, urlOwner(key)) };
}

/** Decrypts a callback's credentials. A part that no key decrypts stays as it was stored. */
export function openCallback<Loaded extends Callback>(callback: Loaded, sealer: Sealer): Loaded {
  if (!isSealed(callback)) return callback;
  const { key } = callback;
  let { accepted, state } = callback;
  const text = accepted?.sealed && sealer.open(accepted.sealed, requestOwner(key));
  if (accepted && text) {
    const request = { ...accepted.request, ...(JSON.parse(text) as Pick<Request, 'url' | 'headers'>) };
    accepted = { ...accepted, request, sealed: undefined, sealedWith: undefined };
  }
  const url = state.sealedUrl && sealer.open(state.sealedUrl, urlOwner(key));
  if (url) state = { ...state, url, sealedUrl: undefined };
  return { ...callback, accepted, state };
}

/** Whether the callback has masks in place of credentials, and so must not be sent. */
export function isSealed({ accepted, state }: Callback): boolean {
  return accepted?.sealed !== undefined || state.sealedUrl !== undefined;
}
