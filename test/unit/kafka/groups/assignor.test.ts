import fc from 'fast-check';
import { expect, it } from 'vitest';
import { assignRoundRobin } from '../../../../src/kafka/groups/assignor.js';
import { partitionKey } from '../../../../src/kafka/offsets.js';

it('assigns every partition to exactly one member, and spreads them evenly', () => {
  const property = fc.property(fc.array(fc.nat(12)), fc.uniqueArray(fc.string(), { minLength: 1 }), (counts, ids) => {
    const assignments = assignRoundRobin(new Map(counts.map((count, topic) => [`t${topic}`, count])), ids);
    const byMember = [...assignments.values()].map((partitions) => partitions.map(partitionKey));
    const all = counts.flatMap((length, topic) => Array.from({ length }, (_, partition) => `t${topic}:${partition}`));
    expect(byMember.flat().sort()).toEqual(all.sort());
    const sizes = byMember.map(({ length }) => length);
    expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
  });
  fc.assert(property, { seed: 1 });
});
