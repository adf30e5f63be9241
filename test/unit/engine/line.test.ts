import { expect, it } from 'vitest';
import { Line } from '../../../src/engine/line.js';

it('takes one task of each owner in turn, and counts those that wait', async () => {
  const waits = { waiting: 0 };
  const line = new Line(1, waits);
  const started: string[] = [];
  const all = ['a1', 'a2', 'a3', 'a4', 'b1', 'b2', 'c1'].map((name) =>
    line.run(async () => started.push(name), name[0]),
  );
  expect(waits.waiting).toBe(6);
  await Promise.all(all);
  expect([started, waits.waiting]).toEqual([['a1', 'a2', 'b1', 'c1', 'a3', 'b2', 'a4'], 0]);
});

it('lets no stream of new owners starve one that has many tasks', async () => {
  const line = new Line(1, { waiting: 0 });
  let newcomers = 0;
  const newcomer = async () => {
    if (++newcomers < 100) void line.run(newcomer, `newcomer-${newcomers}`);
  };
  const many = Array.from({ length: 10 }, () => line.run(async () => newcomers, 'many'));
  void line.run(newcomer, 'newcomer');
  expect(await many.at(-1)).toBeLessThan(10);
});

it('goes on after a task that throws', async () => {
  const line = new Line(1, { waiting: 0 });
  const [first, second] = [line.run(() => Promise.reject(new Error('away'))), line.run(async () => 'saved')];
  await expect(first).rejects.toThrow('away');
  expect(await second).toBe('saved');
});
