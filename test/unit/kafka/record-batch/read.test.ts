import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { requireInternal } from '../../../../src/kafka/client/kafkajs/internals.js';
import { readBatches } from '../../../../src/kafka/record-batch/read.js';
import { T0 } from '../records.js';

const { RecordBatch } = requireInternal<any>('protocol/recordBatch/v0');

const encodeRecord = requireInternal<any>('protocol/recordBatch/record/v0');

const [TRANSACTIONAL, CONTROL, GZIP] = [0x10, 0x20, 1];

/** As kafkajs's producer writes it, with these attributes. */
async function batch(firstOffset: number, records: object[], attributes = 0, producerId = -1): Promise<Buffer> {
  const { buffer } = await RecordBatch({
    firstOffset,
    firstTimestamp: T0,
    maxTimestamp: T0,
    producerId,
    lastOffsetDelta: records.length - 1,
    records: records.map((fields, offsetDelta) => encodeRecord({ value: null, ...fields, offsetDelta })),
  });
  buffer.writeInt16BE(attributes, 21);
  return buffer;
}

function withBody(header: Buffer, body: Buffer) {
  const bytes = Buffer.concat([header.subarray(0, 61), body]);
  bytes.writeInt32BE(bytes.length - 12, 8);
  return bytes;
}

const texts = (batches: Buffer[], aborted: any[] = []) =>
  [...readBatches(Buffer.concat(batches), aborted)].map(({ offset, value }) => `${offset}:${value?.toString() ?? ''}`);

describe('reading record batches', () => {
  it('returns any keys, values, headers and timestamps', async () => {
    const some = fc.uint8Array({ maxLength: 300 }).map((array) => Buffer.from(array));
    const bytes = fc.option(some);
    const headers = fc.array(fc.tuple(fc.constantFrom('id', 'constructor', '追踪'), some), { maxLength: 1 });
    const fields = fc.record({ key: bytes, value: bytes, headers, delta: fc.integer({ min: -1e12, max: 1e12 }) });
    const property = fc.asyncProperty(fc.array(fields, { minLength: 1 }), async (records) => {
      const written = records.map((each) => ({
        ...each,
        timestampDelta: each.delta,
        headers: Object.fromEntries(each.headers),
      }));
      expect([...readBatches(await batch(2 ** 40, written), [])]).toEqual(
        records.map(({ delta, ...each }, index) => ({ ...each, offset: 2 ** 40 + index, timestamp: T0 + delta })),
      );
    });
    await fc.assert(property, { seed: 1 });
  });

  it('refuses a record with too many headers, and goes on with the next', async () => {
    const headers = Object.fromEntries(Array.from({ length: 257 }, (_, index) => [index, '']));
    const bytes = await batch(0, [{ value: 'many', headers }, { value: 'next' }]);
    expect([...readBatches(bytes, [])]).toMatchObject([
      { value: Buffer.from('many'), headers: [], unreadable: expect.stringContaining('257 headers') },
      { offset: 1, value: Buffer.from('next') },
    ]);
  });

  it('ignores a last batch that the size limit of the fetch cut short', async () => {
    const [whole, cut] = [await batch(0, [{ value: 'a' }]), await batch(1, [{ value: 'b' }])];
    for (const length of [5, 12, 61, cut.length - 1]) expect(texts([whole, cut.subarray(0, length)])).toEqual(['0:a']);
  });

  it('drops aborted records, also where transactions end in another order than they began', async () => {
    const batches = [
      await batch(0, [{ value: 'long, aborted' }], TRANSACTIONAL, 7),
      await batch(1, [{ value: 'short, aborted' }], TRANSACTIONAL, 8),
      await batch(2, [{ value: 'marker' }], TRANSACTIONAL | CONTROL, 8),
      await batch(3, [{ value: 'committed' }], TRANSACTIONAL, 8),
      await batch(4, [{ value: 'marker' }], TRANSACTIONAL | CONTROL, 7),
    ];
    const aborted = [
      { producerId: 8n, firstOffset: 1n },
      { producerId: 7n, firstOffset: 0n },
    ];
    expect(texts(batches, aborted)).toEqual(['0:', '1:', '2:', '3:committed', '4:']);
  });

  it.each([
    ['is marked as gzip but is not', GZIP, () => Buffer.from('not gzip'), /header check/],
    ['expands beyond the limit', GZIP, () => gzipSync(Buffer.alloc(129 * 2 ** 20), { level: 1 }), /beyond 128 MiB/],
    ['has an unknown compression', 6, () => Buffer.from('x'), /number 6/],
  ])('skips a batch that %s, and says why', async (_, attributes, body, why) => {
    const bad = withBody(await batch(0, [{ value: 'a' }, { value: 'b' }], attributes), body());
    const [first, next] = readBatches(Buffer.concat([bad, await batch(2, [{ value: 'c' }])]), []);
    expect([first.offset, first.unreadable, String(next.value)]).toEqual([1, expect.stringMatching(why), 'c']);
  });
});
