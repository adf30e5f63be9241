import { describe, expect, it } from 'vitest';
import { DAY, HOUR } from '../../../../src/domain/text/duration.js';
import { checkChange, planRetry } from '../../../../src/modules/callbacks/command-rules.js';
import { ACKNOWLEDGED, afterAttempt, draft, refused, T0, withState } from '../../domain/drafts.js';

const RESULTS = { delivered: ACKNOWLEDGED, failed: refused(410), retrying: refused(500) };
const command = (action, fields = {}) => ({ action, tenant: 'shop', id: 'pay-1', ...fields });
const codeOf = (check: () => unknown) => {
  try {
    return check();
  } catch (error) {
    return error.code;
  }
};

describe('a reschedule', () => {
  it.each([
    [{ deliverAt: T0 - HOUR }, 'in_the_past'],
    [{ delay: -HOUR }, 'in_the_past'],
    [{ deliverAt: T0 - 1000 }, undefined],
    [{ deliverAt: T0 - HOUR, delay: 2 * HOUR }, undefined],
    [{ deliverAt: T0 + DAY - 1 }, undefined],
    [{ deliverAt: T0 + DAY }, 'after_expiry'],
    [{ delay: 2 * DAY }, 'after_expiry'],
  ])('with %j, for a callback that expires in a day, gives %s', (time, code) => {
    const family = { callback: draft({ expiresAt: T0 + DAY }), children: [] };
    expect(codeOf(() => checkChange(family, command('reschedule', time), T0))).toBe(code);
  });
});

describe('a retry of a fan-out', () => {
  /** Each endpoint is named for its callback's status. `unstored` has none yet, and `removed` has failed and is gone. */
  function plan(endpoints: string[], options = {}) {
    const parent = draft({ url: undefined, endpoint: '*' });
    const children = endpoints
      .filter((endpoint) => endpoint !== 'unstored')
      .map((endpoint) => afterAttempt(draft({ url: undefined, endpoint }), RESULTS[endpoint] ?? RESULTS.failed));
    const family = { callback: withState(parent, { ...parent.state, status: 'unrouted', endpoints }), children };
    const directory = { route: ({ endpoint }) => endpoint !== 'removed', isTenantRemoved: () => false };
    return codeOf(() => planRetry(family, command('retry'), options, { now: T0, retentionMs: DAY, directory }).stages);
  }

  it.each([
    ['leaves out what was acknowledged', ['delivered', 'failed', 'retrying', 'unstored'], {}, [null, 2, 1, 1]],
    ['includes that on request', ['delivered', 'failed'], { includeDelivered: true }, [2, 2]],
    ['sends a second copy if all were acknowledged', ['delivered'], {}, [2]],
    ['leaves out an endpoint that is gone', ['removed', 'failed'], {}, [null, 2]],
    ['is refused if only such an endpoint is left', ['delivered', 'removed'], {}, 'endpoint_removed'],
    ['leaves out one that has ended since it was shown', ['failed', 'retrying'], { ifStage: '1.1' }, [null, 1]],
    [
      'is refused if the rest has been acknowledged since',
      ['delivered', 'delivered'],
      { ifStage: '2.1' },
      'already_delivered',
    ],
    ["is refused with another callback's stage", ['failed', 'failed'], { ifStage: '2' }, 'changed'],
  ])('%s', (_, endpoints, options, expected) => {
    expect(plan(endpoints, options)).toEqual(expected);
  });
});
