import { expect, it } from 'vitest';
import { Pace } from '../../../src/destinations/pace.js';
import { T0 } from '../lifecycle/drafts.js';

/** How many of a backlog come back at each time, in ms from now. */
function comingBack(perSecond: number, count: number) {
  const pace = new Pace();
  const groups: Record<number, number> = {};
  for (let index = 0; index < count; index++) {
    const inMs = pace.atRate(perSecond, T0).until - T0;
    groups[inMs] = (groups[inMs] ?? 0) + 1;
  }
  return groups;
}

it('brings a backlog back at its rate, in five groups a second', () => {
  expect(comingBack(50, 44)).toEqual({ 400: 4, 600: 10, 800: 10, 1000: 10, 1200: 10 });
});

it('brings each back alone under a low rate', () => {
  expect(comingBack(1, 3)).toEqual({ 1400: 1, 2400: 1, 3400: 1 });
});
