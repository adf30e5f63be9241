import { describe, expect, it } from 'vitest';
import { MUTATIONS } from './mutations.js';
import { simulate } from './simulate.js';
import { World } from './world.js';

const SEEDS = 300;

describe('the simulation', { timeout: 600_000 }, () => {
  it.each([
    ['commit before publish', /nothing is lost|the reconciler issues no needless ticket/],
    ['no claim', /no step is sent twice/],
    ['no version check', /no step is sent twice|a round has one outcome/],
    ['no re-publish', /nothing is lost|the reconciler issues no needless ticket/],
    ['no shared rate', /rates and concurrency hold/],
    ['no check of the lane', /began at/],
    ['no reconciler', /lost tier.*nothing is lost/s],
    ['no watermark', /a command that is in time comes first/],
    ['no holds', /a command that is in time comes first/],
    ['no scan for commands', /open transaction.*nothing is late/s],
    ['no skipping of a flood', /nothing is late: (?!flood)/],
    ['outages timed by the wall clock', /only an outage that was seen counts/],
    ['no expiry of what is parked', /a callback ends when it expires/],
    ['no memory of a removal', /a removed tenant's callbacks end unsent: \S+ was sent/],
    ['no tickets for a removal', /a removed tenant's callbacks end unsent: \S+ stayed open/],
    ['failures timed by the wall clock', /only the merchant's own failures count/, 'abandoned'],
    ['no memory of a resume', /only the merchant's own failures count/, 'abandoned'],
    ['no memory of a notice', /a change of health is announced once/, 'abandoned'],
    ['no retention for a disabled endpoint', /a disabled endpoint's callbacks end with the retention/, 'abandoned'],
    ['no pause of plain URLs', /a pause holds/],
    ['no learned pace', /an overloaded receiver's pace is learned/],
  ])('catches an engine with %s, and names the seed', async (name, violation, tenant?) => {
    for (let seed = 1; seed <= SEEDS; seed++) {
      // A mutation that only one scenario can show names its tenant, which saves running the other seeds.
      if (tenant && !new World(seed).setUp().history.tenants[tenant]) continue;
      const message = await simulate(seed, MUTATIONS[name]).then(() => '', String);
      if (!violation.test(message)) continue;
      return expect(message).toContain(`npm run simulate -- --seed ${seed}`);
    }
    expect.fail(`${SEEDS} seeds passed`);
  });
});
