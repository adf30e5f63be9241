import type { CallbackView } from '../api/types.js';

type Obstacle = NonNullable<CallbackView['blockedBy']>;

const NO_ATTEMPT_SPENT = 'Waiting spends no attempt';

/** For each thing that can hold up a callback: a heading, and a clause that says what it means. */
export const OBSTACLES: Record<Obstacle, [title: string, clause: string]> = {
  tenant_removed: ['Its tenant has been removed', 'its tenant has been removed, so it is about to fail'],
  expiry: ['It will expire unsent', 'it expires before its next attempt is due'],
  endpoint_removed: [
    'Its endpoint has been removed',
    'its endpoint has been removed, so it fails when it falls due unless the endpoint is added again',
  ],
  everything_paused: ['Paused', `all sending is paused, for every tenant. ${NO_ATTEMPT_SPENT}`],
  tenant_paused: ['Paused', `its tenant is paused. ${NO_ATTEMPT_SPENT}`],
  endpoint_disabled: [
    'Its endpoint is disabled',
    `its endpoint was disabled because it kept failing, and has to be resumed. ${NO_ATTEMPT_SPENT}`,
  ],
  endpoint_paused: ['Paused', `its endpoint is paused. ${NO_ATTEMPT_SPENT}`],
  earlier_callback: ['Waiting for its turn', 'another callback with the same ordering key has not ended yet'],
  destination_down: [
    'Waiting for its destination',
    `its destination is down, so it waits until that answers again. ${NO_ATTEMPT_SPENT}`,
  ],
  destination_throttled: [
    'Waiting for its destination',
    `its destination has asked for fewer requests, so it waits for its turn. ${NO_ATTEMPT_SPENT}`,
  ],
  destination_busy: [
    'Waiting for its destination',
    `its destination takes no more requests for now. ${NO_ATTEMPT_SPENT}`,
  ],
};
