import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { simulate } from './simulate.js';
import { Trace } from './trace.js';
import { HOUR, START } from './time.js';

const SEEDS = 300;
const timeout = 600_000;

describe('the simulation', { timeout }, () => {
  it(`finds every guarantee kept in seeds 1 to ${SEEDS}, which cover every fault and every ending`, async () => {
    const met = new Set<string>();
    for (let seed = 1; seed <= SEEDS; seed++) {
      const { world, repeats } = await simulate(seed);
      const { outcomes, reconciled, skewMs, tenants } = world.history;
      const wholeLadder = outcomes.some(
        (each) => each.attempts === 22 && Date.parse(each.finishedAt) > START + 25 * HOUR,
      );
      const notes = {
        wholeLadder,
        repeats,
        reconciled,
        skewMs,
        rounds: outcomes.some(({ round }) => round > 2),
      };
      for (const { type } of world.history.health.events) met.add(type);
      for (const { tenant, disabled } of world.pauses) {
        if (disabled) met.add(`disabled as ${disabled.reason}`);
        if (!tenant) met.add('global pause');
      }
      const endings = outcomes.map(({ reason, status }) => reason ?? status);
      for (const each of [...world.faults.injected, ...Object.keys(tenants), ...endings]) met.add(each);
      for (const [name, value] of Object.entries(notes)) if (value) met.add(name);
      await setImmediate();
    }
    expect([...met].sort()).toEqual(
      [
        ['crash', 'stall', 'rolling restart', 'two owners', 'rewind', 'lost tier', 'a write that throws'],
        ['downtime', 'open transaction', 'closing', 'unlucky', 'flood', 'overloaded'],
        [
          'backlog',
          'no socket',
          'Kafka outage',
          'MongoDB outage',
          'skewMs',
          'wholeLadder',
          'repeats',
          'reconciled',
          'rounds',
        ],
        ['shop', 'rated', 'narrow', 'paused', 'down', 'crowd', 'removed', 'support'],
        ['delivered', 'exhausted', 'gone', 'unreachable', 'cancelled', 'expired', 'unrouted', 'tenant_removed'],
        ['abandoned', 'global pause', 'disabled as failing', 'disabled as gone'],
        ['destination.failing', 'destination.recovered', 'endpoint.disabled'],
        ['conflict', 'invalid', 'unknown_callback'],
      ]
        .flat()
        .sort(),
    );
  });

  it('replays a seed exactly, also while it is being traced', async () => {
    const trace = new Trace();
    const [first, second, other] = [await simulate(19), await simulate(19, trace.listen), await simulate(20)];
    expect(trace.format(second.world)).toMatch(/pay-1 instance-\d+ send {attempt:1}/);
    expect(second.world.history).toEqual(first.world.history);
    expect(other.world.history).not.toEqual(first.world.history);
  });
});
