import { afterEach, expect, it, vi } from 'vitest';
import { HOUR, MINUTE } from '../../../../src/domain/text/duration.js';
import { SessionsService } from '../../../../src/modules/access/sessions.service.js';
import { NO_AUDIT, STAFF } from '../../../support/principal.js';

afterEach(() => void vi.useRealTimers());

/** Polls each minute, and returns the minute in which the session is refused. */
async function minutesUntilRefused(idleMsAt: (minute: number) => number, isMongoAway = false) {
  vi.useFakeTimers({ now: 0 });
  let saved;
  const save = async (_, at) => void (saved = at);
  const store = {
    add: save,
    markActive: save,
    activeAt: () => (isMongoAway ? Promise.reject(new Error('away')) : Promise.resolve(saved)),
  };
  const credentials = { principalOfSession: async () => STAFF };
  const sessions = new SessionsService(store as any, credentials as any, NO_AUDIT as any, {
    sessionIdle: HOUR,
    sessionLifetime: 12 * HOUR,
  });
  const session = await sessions.startForUser(STAFF, [], 'ann');
  for (let minute = 1; minute < 2000; minute++) {
    vi.setSystemTime(minute * MINUTE);
    if (!(await sessions.principalOf(session, idleMsAt(minute), isMongoAway).catch(() => {}))) return minute;
  }
  return Infinity;
}

it('ends a session an hour after its user left, though the page goes on polling', async () => {
  expect(await minutesUntilRefused((minute) => Math.max(0, minute - 10) * MINUTE)).toBe(70);
});

it.each([false, true])('ends a busy session after 12 hours (MongoDB is away: %s)', async (isMongoAway) => {
  expect(await minutesUntilRefused(() => 0, isMongoAway)).toBe(720);
});
