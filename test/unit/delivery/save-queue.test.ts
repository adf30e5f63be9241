import { expect, it } from 'vitest';
import { SaveQueue } from '../../../src/delivery/pipeline/save-queue.js';

it('serves owners round-robin, and counts those that wait', async () => {
  const waits = { waiting: 0 };
  const queue = new SaveQueue(1, waits);
  const started: string[] = [];
  const all = ['a1', 'a2', 'a3', 'a4', 'b1', 'b2', 'c1'].map((name) =>
    queue.run(async () => started.push(name), name[0]),
  );
  expect(waits.waiting).toBe(6);
  await Promise.all(all);
  expect([started, waits.waiting]).toEqual([['a1', 'a2', 'b1', 'c1', 'a3', 'b2', 'a4'], 0]);
});

it('lets no stream of new owners starve one that has many tasks', async () => {
  const queue = new SaveQueue(1, { waiting: 0 });
  let newcomers = 0;
  const newcomer = async () => {
    if (++newcomers < 100) void queue.run(newcomer, `newcomer-${newcomers}`);
  };
  const many = Array.from({ length: 10 }, () => queue.run(async () => newcomers, 'many'));
  void queue.run(newcomer, 'newcomer');
  expect(await many.at(-1)).toBeLessThanOrEqual(10);
});

it('goes on after a task that throws', async () => {
  const queue = new SaveQueue(1, { waiting: 0 });
  const [first, second] = [queue.run(() => Promise.reject(new Error('away'))), queue.run(async () => 'saved')];
  await expect(first).rejects.toThrow('away');
  expect(await second).toBe('saved');
});
