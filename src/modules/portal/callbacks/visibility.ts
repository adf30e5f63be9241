// What a session sees of its tenant's callbacks. A platform also calls its own services under a merchant's name.
import type { Attempt } from '../../../domain/callback/attempt.js';
import { type AcceptedCallback, isOpen, isParent, type State } from '../../../domain/callback/callback.js';
import { visibleHostPattern } from '../../../domain/callback/filter.js';
import { urlOf } from '../../../domain/replay/replay.js';

const hostOf = (url = ''): string => URL.parse(url)?.host ?? '';

/** The rule of the filter `visibleHosts`, for one callback. A fan-out is seen only through its callbacks. */
export function isVisible(callback: AcceptedCallback, hosts: readonly string[]): boolean {
  const { accepted, state } = callback;
  if (accepted.request.endpoint !== undefined) return !isParent(state);
  // The two differ if an operator sent it elsewhere for one round. The next round would go to its own URL again.
  const [last = '', next] = [state.host, hostOf(urlOf(callback))];
  return [last, next || last].every((host) => visibleHostPattern(hosts).test(host));
}

/** Leaves out the attempts at an address that is not the merchant's, to which an operator had sent the callback. */
export function visibleAttempts(
  log: Attempt[],
  { accepted }: AcceptedCallback,
  hosts: readonly string[],
  endpointUrl?: string,
): Attempt[] {
  const pattern = visibleHostPattern(hosts);
  const isAtEndpoint = ({ url, rerouted }: Attempt): boolean => !rerouted || hostOf(url) === hostOf(endpointUrl);
  return log.filter(
    (attempt) =>
      pattern.test(hostOf(attempt.url)) || (accepted.request.endpoint !== undefined && isAtEndpoint(attempt)),
  );
}

/** A merchant may hurry a retry or start a new round, but may not overrule the platform's timing or its cancel. */
export function mayRetry(state: State): boolean {
  if (state.erased || state.endpoints) return false;
  return isOpen(state) ? state.status === 'retrying' : state.status !== 'cancelled';
}
