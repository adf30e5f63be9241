import fc from 'fast-check';
import { Partitioners } from 'kafkajs';
import { expect, it } from 'vitest';
import { partitionOf } from '../../../../src/kafka/produce/partitioner.js';

it("puts a key where kafkajs's copy of Java's partitioner does", () => {
  const choose = Partitioners.DefaultPartitioner();
  const keys = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.uint8Array({ maxLength: 40 }).map((bytes) => Buffer.from(bytes)),
  );
  const property = fc.property(keys, fc.integer({ min: 1, max: 200 }), (key, count) => {
    const partitionMetadata = Array.from({ length: count }, (_, partitionId) => ({ partitionId, leader: 0 }));
    expect(partitionOf(Buffer.from(key), count)).toBe(
      choose({ topic: '', partitionMetadata, message: { key } } as never),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
