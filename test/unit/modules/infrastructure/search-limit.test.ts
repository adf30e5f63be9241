import { describe, expect, it } from 'vitest';
import { ConcurrencyLimit } from '../../../../src/modules/infrastructure/search-limit.js';

describe('a concurrency limit', () => {
  function blocked() {
    let finish;
    const work = new Promise((resolve) => (finish = resolve));
    return { work: () => work, finish };
  }

  it('lets a waiting call run once a slot is free, even if the call before it failed', async () => {
    const limit = new ConcurrencyLimit('searches', { atOnce: 1, waitMs: 60_000 });
    const order: string[] = [];
    const first = limit.run(async () => {
      await new Promise(setImmediate);
      order.push('first');
      throw new Error('failed');
    });
    await Promise.allSettled([first, limit.run(async () => order.push('second'))]);
    expect(order).toEqual(['first', 'second']);
  });

  it('gives a 429 to a call that has waited too long, which then never runs and keeps no slot', async () => {
    const limit = new ConcurrencyLimit('searches', { atOnce: 1, waitMs: 10 });
    const { work, finish } = blocked();
    const running = limit.run(work);
    let hasRun = false;
    await expect(limit.run(async () => (hasRun = true))).rejects.toMatchObject({ status: 429 });
    finish();
    await running;
    expect([await limit.run(async () => 'next'), hasRun]).toEqual(['next', false]);
  });

  it('refuses without a wait once 250 calls are waiting', async () => {
    const limit = new ConcurrencyLimit('searches', { atOnce: 1, waitMs: 60_000 });
    void limit.run(blocked().work);
    await new Promise(setImmediate);
    for (let n = 0; n < 250; n++) limit.run(async () => {}).catch(() => {});
    await expect(limit.run(async () => {})).rejects.toMatchObject({ status: 429 });
  });
});
