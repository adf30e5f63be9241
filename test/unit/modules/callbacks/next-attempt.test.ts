import { expect, it } from 'vitest';
import { claimed, parked } from '../../../../src/domain/callback/lifecycle.js';
import { obstacleOf } from '../../../../src/modules/callbacks/next-attempt.js';
import { ACKNOWLEDGED, afterAttempt, at, draft, refused, ROUTE, T0, withState } from '../../domain/drafts.js';

const open = draft();
const held = withState(open, parked(open, 'destination', at(T0)));

it.each([
  ['nothing for a failing destination, which still gets every attempt', open, { destination: 'failing' }, undefined],
  ['a destination that is down', open, { destination: 'down' }, 'destination_down'],
  ['a destination that is throttled', held, { destination: 'throttled' }, 'destination_throttled'],
  ['a healthy destination with no room', held, { destination: 'healthy' }, 'destination_busy'],
  ['its lane before its destination', open, { isBehindAnother: true, destination: 'down' }, 'earlier_callback'],
  ['a pause before its lane', open, { registration: 'tenant_paused', isBehindAnother: true }, 'tenant_paused'],
  ['an expiry that comes before the next step', afterAttempt(draft({ expiresAt: T0 + 1 }), refused(500)), {}, 'expiry'],
  ['nothing during an attempt', withState(open, claimed(open, ROUTE, at(T0))), { destination: 'down' }, undefined],
  ['nothing once it has ended', afterAttempt(open, ACKNOWLEDGED), { registration: 'tenant_paused' }, undefined],
])('a callback is blocked by %s', (_, callback, surroundings, obstacle) => {
  expect(obstacleOf(callback, { isBehindAnother: false, ...surroundings })).toBe(obstacle);
});
