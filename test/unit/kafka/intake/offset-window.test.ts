import fc from 'fast-check';
import { expect, it } from 'vitest';
import { OffsetWindow } from '../../../../src/kafka/intake/offset-window.js';

it('commits up to the oldest unfinished record', () => {
  const window = new OffsetWindow();
  for (const offset of [4, 5, 6]) window.begin(offset, 1000 - offset);
  window.finish(5);
  expect(window.committable(7)).toBe(4);
  window.finish(4);
  expect([window.committable(7), window.earliestDue()]).toEqual([6, 994]);
});

it("commits past a transaction's marker, so that lag reaches 0", () => {
  const window = new OffsetWindow();
  window.begin(0, 0);
  window.finish(0);
  expect([window.committable(2), window.earliestDue()]).toEqual([2, Infinity]);
});

it('never passes an unfinished record, never goes back and never stops short, in any order of finishing', () => {
  const step = fc.oneof(fc.record({ gap: fc.nat(3) }), fc.record({ finish: fc.nat() }));
  const property = fc.property(fc.array(step, { maxLength: 200, size: 'max' }), (steps) => {
    const window = new OffsetWindow();
    const open: number[] = [];
    let [position, committed] = [0, 0];
    for (const each of steps) {
      if ('gap' in each) {
        open.push(position + each.gap);
        window.begin(position + each.gap, 0);
        position += each.gap + 1;
      } else if (open.length > 0) window.finish(open.splice(each.finish % open.length, 1)[0]);
      expect(window.committable(position)).toBe(Math.min(position, ...open));
      expect(window.committable(position)).toBeGreaterThanOrEqual(committed);
      committed = window.committable(position);
    }
  });
  fc.assert(property, { seed: 1 });
});
