import { type AcceptedCallback, type Callback, isOpen, type State } from '../callback/callback.js';
import { digest } from '../callback/ids.js';
import type { Command } from '../callback/input.js';
import type { Directory } from '../ports.js';
import { maskUrl } from '../secrets/mask.js';

// A retry or a replay may give a callback a new URL. These rules say for how long it holds.

const NO_NEW_URL = {
  url: undefined,
  sealedUrl: undefined,
  urlOnce: undefined,
  ownHost: undefined,
  endpointUrlHash: undefined,
};

/** Whether the new URL holds for one round only. It always does if the callback goes to an endpoint. */
export function isForOneRound({ accepted, state }: Callback): boolean {
  return state.urlOnce === true || accepted?.request.endpoint !== undefined;
}

/** Credentials are left out of the hash, since a new password is not a move. */
export function endpointUrlHashOf(url: string): string {
  return digest(maskUrl(url));
}

/** Removes a new URL whose round has ended. */
export function withoutUsedUrl<Loaded extends Callback>(callback: Loaded): Loaded {
  const { state } = callback;
  const isUsed = state.url !== undefined && !isOpen(state) && isForOneRound(callback);
  return isUsed ? { ...callback, state: { ...state, ...NO_NEW_URL } } : callback;
}

/** Removes a new URL whose round has ended, or that stood in for an endpoint that has moved since. */
export function withoutLapsedUrl(callback: AcceptedCallback, directory: Pick<Directory, 'route'>): AcceptedCallback {
  const { accepted, state } = callback;
  const endpointUrl = state.endpointUrlHash && directory.route(accepted.request)?.url;
  const hasMoved = endpointUrl && endpointUrlHashOf(endpointUrl) !== state.endpointUrlHash;
  return hasMoved ? { ...callback, state: { ...state, ...NO_NEW_URL } } : withoutUsedUrl(callback);
}

/** Gives the state the command's URL, if the command has one. */
export function withNewUrl(state: State, command: Command, ownUrl = ''): State {
  const { url, sealedUrl, once, endpointUrlHash, matched } = command;
  if (url === undefined) return state;
  // A replay corrects whichever URL is in force, and so does not change for how long that holds.
  const lifetime = matched
    ? {}
    : { urlOnce: once || undefined, ownHost: once ? URL.parse(ownUrl)?.host : undefined, endpointUrlHash };
  return { ...state, url, sealedUrl, host: new URL(url).host, ...lifetime };
}
