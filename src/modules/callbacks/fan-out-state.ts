import { type AcceptedCallback, isParent, type State, type Status } from '../../domain/callback/callback.js';
import { stageOf } from '../../domain/commands/expectation.js';
import type { CallbackFamily } from '../../mongo/callbacks/history.js';

const WORST_FIRST: Status[] = ['retrying', 'pending', 'scheduled', 'failed', 'expired', 'cancelled', 'delivered'];

/**
 * The state that the API shows and that commands are checked against. A fan-out's own state only records its
 * endpoints, so it takes the state of whichever of its callbacks is furthest from delivered.
 */
export function effectiveState({ callback: { state }, children }: CallbackFamily): State {
  if (!isParent(state)) return state;
  const states = children.map((child) => child.state);
  if (states.length < (state.endpoints?.length ?? 0) && state.status !== 'cancelled') {
    states.push({ ...state, status: 'pending', finishedAt: undefined });
  }
  const rank = ({ status }: State): number => WORST_FIRST.indexOf(status);
  const [worst = state] = states.sort((a, b) => rank(a) - rank(b) || (b.finishedAt ?? 0) - (a.finishedAt ?? 0));
  return { ...worst, host: undefined, erased: state.erased };
}

/**
 * The callbacks that a command for this id acts on: the callback itself, or one for each endpoint of a fan-out. One that
 * has not been stored yet is undefined.
 */
export function membersOf({ callback, children }: CallbackFamily): (AcceptedCallback | undefined)[] {
  if (!isParent(callback.state)) return [callback];
  const byEndpoint = new Map(children.map((child) => [child.accepted.request.endpoint, child]));
  return (callback.state.endpoints ?? []).map((endpoint) => byEndpoint.get(endpoint));
}

/** The `stage` that the API shows. It has a number for each member. */
export function stageText(family: CallbackFamily): string {
  return membersOf(family)
    .map((member) => stageOf(member?.state))
    .join('.');
}

export function stagesIn(text: string): number[] {
  return text.split('.').map(Number);
}
