import { isOpen, type State } from '../callback/callback.js';

// A callback may change between the moment when someone decides to retry it and the moment when a worker applies that
// retry. So a retry carries what its caller saw, and the worker compares that with what it finds.

type Progress = Pick<State, 'round' | 'status'>;

/** The stage of a fan-out's callback that has not been stored yet. */
const FIRST_STAGE = 1;

/** A number that rises by one each time that a round starts or ends. */
export function stageOf(state: Progress | undefined): number {
  return state ? 2 * state.round - Number(isOpen(state)) : FIRST_STAGE;
}

export interface Expectation {
  /** The callback's stage. For a fan-out there is one for each endpoint, and `null` leaves that endpoint out. */
  stages: (number | null)[];
  /** The caller has confirmed this very stage. Otherwise only an acknowledgement since then makes the retry too late. */
  exact: boolean;
}

interface Wishes {
  /** The stages that the caller was shown, if it says so. */
  confirmed?: number[];
  includeDelivered?: boolean;
}

/**
 * The expectation for a retry of one callback, or of a fan-out's callbacks. Those that were acknowledged are left out,
 * unless all were: then a second copy is the only thing that the caller can mean.
 */
export function expectationOf(states: (Progress | undefined)[], { confirmed, includeDelivered }: Wishes): Expectation {
  const stages = confirmed ?? states.map(stageOf);
  const wasDelivered = states.map((state, index) => state?.status === 'delivered' && stageOf(state) === stages[index]);
  const resendsDelivered = includeDelivered || wasDelivered.every(Boolean);
  return {
    stages: stages.map((stage, index) => (wasDelivered[index] && !resendsDelivered ? null : stage)),
    exact: confirmed !== undefined,
  };
}

/** The part of a fan-out's expectation that concerns one of its callbacks. */
export function expectationAt({ stages, exact }: Expectation, index: number): Expectation {
  return { stages: [stages[index] ?? null], exact };
}

export function isAsExpected({ stages: [stage], exact }: Expectation, state: Progress): boolean {
  return stageOf(state) === stage || (!exact && state.status !== 'delivered');
}
