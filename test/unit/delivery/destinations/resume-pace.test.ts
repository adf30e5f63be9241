import { expect, it } from 'vitest';
import { ResumePace } from '../../../../src/delivery/destinations/resume-pace.js';

/** How many callbacks go out in each second, to a receiver that acknowledges at most `capacity` of them. */
function sentBySecond(seconds: number, capacity: number) {
  const pace = new ResumePace();
  const sent: number[] = Array(seconds).fill(0);
  for (let now = 0, isAcknowledged = false; now < seconds * 1000; now += Math.max(0, pace.book(now, isAcknowledged))) {
    isAcknowledged = ++sent[Math.floor(now / 1000)] <= capacity;
  }
  return sent;
}

it('starts with a few a second, and reaches thousands within a quarter of a minute', () => {
  const sent = sentBySecond(13, Infinity);
  expect(sent[0]).toBeLessThan(6);
  expect(sent.at(-1)).toBeGreaterThan(5000);
});

it('stays at two a second while the receiver still fails', () => {
  expect(Math.max(...sentBySecond(60, 0).slice(1))).toBeLessThanOrEqual(3);
});

it('stays within twice what an overloaded receiver acknowledges', () => {
  const settled = sentBySecond(60, 100).slice(20);
  expect(Math.min(...settled)).toBeGreaterThan(60);
  expect(Math.max(...settled)).toBeLessThan(200);
});
