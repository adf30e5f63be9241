import fc from 'fast-check';
import { expect, it } from 'vitest';
import { requireInternal } from '../../../../src/kafka/client/kafkajs/internals.js';
import { readBatches } from '../../../../src/kafka/record-batch/read.js';
import { writeBatch } from '../../../../src/kafka/record-batch/write.js';
import { T0 } from '../records.js';

const { RecordBatch } = requireInternal<any>('protocol/recordBatch/v0');
const encodeRecord = requireInternal<any>('protocol/recordBatch/record/v0');

// Either side of each length at which a varint grows by a byte.
const lengths = fc.oneof(fc.nat(130), fc.integer({ min: 8100, max: 8200 }));
const bytes = fc.tuple(lengths, fc.nat(255)).map(([length, fill]) => Buffer.alloc(length, fill));
const name = fc.constantFrom('id', 'constructor', '追踪');
const recordsWith = (headers: fc.Arbitrary<[string, Buffer | null][]>) =>
  fc.array(fc.record({ key: fc.option(bytes), value: fc.option(bytes), headers }), {
    minLength: 1,
    maxLength: 80,
    size: 'max',
  });

it('writes the same bytes as kafkajs does, including the checksum', async () => {
  const property = fc.asyncProperty(recordsWith(fc.array(fc.tuple(name, bytes), { maxLength: 1 })), async (records) => {
    const { buffer } = await RecordBatch({
      firstTimestamp: T0,
      maxTimestamp: T0,
      producerEpoch: -1,
      firstSequence: -1,
      lastOffsetDelta: records.length - 1,
      records: records.map((each, offsetDelta) =>
        encodeRecord({ ...each, offsetDelta, headers: Object.fromEntries(each.headers) }),
      ),
    });
    expect(writeBatch(records, T0).equals(buffer)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

it('keeps headers in order, with repeated names and no value', () => {
  const headers: [string, Buffer | null][] = [
    ['hop', Buffer.from('a')],
    ['origin', null],
    ['hop', Buffer.alloc(0)],
  ];
  const record = { key: null, value: Buffer.from('paid'), headers };
  expect([...readBatches(writeBatch([record], T0), [])]).toEqual([{ ...record, offset: 0, timestamp: T0 }]);
});
