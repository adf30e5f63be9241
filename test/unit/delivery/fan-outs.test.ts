import { expect, it } from 'vitest';
import { FanOuts } from '../../../src/delivery/handlers/fan-outs.js';
import { Workload } from '../../../src/delivery/pipeline/workload.js';
import { systemClock } from '../../../src/runtime/clock.js';
import { settled } from '../kafka/records.js';

const ENDPOINTS = Array.from({ length: 1000 }, (_, index) => `endpoint-${index}`);

function fanOuts() {
  const workload = new Workload({ clock: systemClock } as never, 100);
  const started: { finish: () => void; saved: () => void }[] = [];
  const task = (_: string, saved: () => void) => new Promise<void>((finish) => started.push({ finish, saved }));
  return { all: new FanOuts({ endpointCount: () => ENDPOINTS.length }, workload), started, task };
}

it('makes the callbacks of many fan-outs only as there is room, and says when all of one are saved', async () => {
  const { all, started, task } = fanOuts();
  let allSaved = 0;
  for (let events = 0; events < 5; events++) void all.start(ENDPOINTS, 1024, task, () => allSaved++);
  for (let finished = 0; finished < 5000; finished += 100) {
    await settled();
    expect([started.length, allSaved]).toEqual([finished + 100, 0]);
    for (const { finish } of started.slice(finished)) finish();
  }
  await settled();
  expect(allSaved).toBe(5);
});

it('has few copies of a large body on their way to the store', async () => {
  const { all, started, task } = fanOuts();
  void all.start(ENDPOINTS, 2 ** 20, task, () => {});
  await settled();
  expect(started).toHaveLength(16);
  started[0].saved();
  await settled();
  expect(started).toHaveLength(17);
});

it("holds back a tenant's next records, and nobody else's, while thousands of its callbacks are still to be made", () => {
  const { all } = fanOuts();
  const made = [1, 2, 3].map(() => all.expect({ id: 'event', tenant: 'wide', endpoint: '*' })!);
  expect([all.isReadyFor('wide'), all.isReadyFor('shop')]).toEqual([false, true]);
  made[0]();
  expect(all.isReadyFor('wide')).toBe(true);
});
