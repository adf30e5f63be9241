import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { until } from '../support/until.js';
import { FULL, startFaultRunWithSource } from './support/fault-run.js';

describe('the service, with a part of its load from a source', { concurrent: !FULL }, () => {
  it('loses nothing when it is killed again and again, and repeats only attempts that were in flight', async (test) => {
    const run = await startFaultRunWithSource(test);
    const { service, receiver } = run;
    await run.startLoad();
    const kills: number[] = [];
    for (let round = 0; round < (FULL ? 6 : 2); round++) {
      await run.fault('crash', async () => {
        await service.kill();
        kills.push(Date.now());
        await service.start({ ready: false });
        await until(() => service.logs.filter(({ msg }) => msg === 'listening').length > kills.length);
      });
      await run.untilFlowing();
    }
    const { repeats } = await run.judge();

    // An attempt is in flight from its request until its result is saved, and it is logged only after that.
    const saved = service.logs.filter(({ msg }) => msg === 'attempt').map(({ id, attempt }) => `${id} ${attempt}`);
    expect(saved.length - new Set(saved).size).toBe(0);
    const inFlight = receiver.requests.filter(({ at, answeredAt = Infinity }) =>
      kills.some((kill) => at <= kill + 1000 && answeredAt >= kill - 3000),
    );
    expect(repeats).toBeGreaterThan(0);
    expect(repeats).toBeLessThanOrEqual(inFlight.length);
  });

  it.runIf(FULL)(
    'keeps its guarantees when an instance is frozen past its session, another takes over, and the first resumes',
    async (test) => {
      const run = await startFaultRunWithSource(test);
      const { service } = run;
      const other = await run.another();
      await run.startLoad();
      const lastShare = ({ logs }) => logs.findLast(({ group }) => group === `${service.prefix}.retry`)?.partitions;
      await run.fault('stall', async () => {
        service.signal('SIGSTOP');
        await until(() => lastShare(other) === 60);
        // The frozen instance's claims lapse too, and are taken over before it resumes.
        await Promise.all([run.untilFlowing(), sleep(15_000)]);
        service.signal('SIGCONT');
      });
      await until(() => lastShare(other) === 30);
      await run.untilFlowing();
      await run.judge();
    },
  );

  it('repeats nothing in a rolling restart', async (test) => {
    const run = await startFaultRunWithSource(test);
    await run.another();
    await run.startLoad();
    for (const instance of FULL ? [...run.instances, ...run.instances] : run.instances) {
      await run.fault('restart', async () => {
        expect(await instance.stop()).toBe(0);
        await instance.start();
      });
      await run.untilFlowing();
    }
    expect(await run.judge()).toMatchObject({ repeats: 0 });
  });

  it.runIf(FULL)('repeats nothing when it is scaled from one instance to three and back', async (test) => {
    const run = await startFaultRunWithSource(test);
    await run.startLoad();
    await run.fault('restart', () => Promise.all([run.another(), run.another()]));
    await run.untilFlowing();
    await until(() => run.instances.every(({ logs }) => logs.some(({ msg }) => msg === 'attempt')));
    await run.fault('restart', async () => {
      expect(await Promise.all(run.instances.slice(0, 2).map((instance) => instance.stop()))).toEqual([0, 0]);
    });
    await run.untilFlowing();
    expect(await run.judge()).toMatchObject({ repeats: 0 });
  });
});
