import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { until } from '../support/until.js';
import { FULL, startTrial } from './support/trial.js';

describe('the service', { concurrent: !FULL }, () => {
  it('is killed again and again', async (test) => {
    const trial = await startTrial(test);
    const { service, receiver } = trial;
    await trial.underLoad();
    const kills: number[] = [];
    for (let round = 0; round < (FULL ? 6 : 2); round++) {
      await trial.fault('crash', async () => {
        await service.kill();
        kills.push(Date.now());
        await service.start({ ready: false });
        await until(() => service.logs.filter(({ msg }) => msg === 'listening').length > kills.length);
      });
      await trial.flowing();
    }
    const { repeats } = await trial.judge();

    // An attempt is in flight from its request until its result is saved, and it is logged only after that.
    const saved = service.logs.filter(({ msg }) => msg === 'attempt').map(({ id, attempt }) => `${id} ${attempt}`);
    expect(saved.length - new Set(saved).size).toBe(0);
    const inFlight = receiver.requests.filter(({ at, answeredAt = Infinity }) =>
      kills.some((kill) => at <= kill + 1000 && answeredAt >= kill - 3000),
    );
    expect(repeats).toBeGreaterThan(0);
    expect(repeats).toBeLessThanOrEqual(inFlight.length);
  });

  it.runIf(FULL)('is frozen past its session, while another takes over, and then thaws', async (test) => {
    const trial = await startTrial(test);
    const { service } = trial;
    const other = await trial.another();
    await trial.underLoad();
    const lastShare = ({ logs }) => logs.findLast(({ group }) => group === `${service.prefix}.retry`)?.partitions;
    await trial.fault('stall', async () => {
      service.signal('SIGSTOP');
      await until(() => lastShare(other) === 60);
      // Its claims lapse too, and are taken over before it wakes.
      await Promise.all([trial.flowing(), sleep(15_000)]);
      service.signal('SIGCONT');
    });
    await until(() => lastShare(other) === 30);
    await trial.flowing();
    await trial.judge();
  });

  it('is restarted one instance at a time', async (test) => {
    const trial = await startTrial(test);
    await trial.another();
    await trial.underLoad();
    for (const instance of FULL ? [...trial.instances, ...trial.instances] : trial.instances) {
      await trial.fault('restart', async () => {
        expect(await instance.stop()).toBe(0);
        await instance.start();
      });
      await trial.flowing();
    }
    expect(await trial.judge()).toMatchObject({ repeats: 0 });
  });

  it.runIf(FULL)('is scaled from one to three and back', async (test) => {
    const trial = await startTrial(test);
    await trial.underLoad();
    await trial.fault('restart', () => Promise.all([trial.another(), trial.another()]));
    await trial.flowing();
    await until(() => trial.instances.every(({ logs }) => logs.some(({ msg }) => msg === 'attempt')));
    await trial.fault('restart', async () => {
      expect(await Promise.all(trial.instances.slice(0, 2).map((instance) => instance.stop()))).toEqual([0, 0]);
    });
    await trial.flowing();
    expect(await trial.judge()).toMatchObject({ repeats: 0 });
  });
});
