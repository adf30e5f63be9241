import { expect, it } from 'vitest';
import { sizeOf } from '../../../../src/kafka/record-batch/write.js';
import { rejectedCopies } from '../../../../src/kafka/produce/rejected-copies.js';

const MIB = 2 ** 20;
const [small, huge] = [Buffer.alloc(5000, 'v'), Buffer.alloc(20 * MIB)];
const position = { topic: 'requested', partition: 0, offset: 0, timestamp: 0 };
const copiesOf = (record: object) =>
  rejectedCopies(
    { reason: 'invalid', message: 'wrong' },
    { ...position, key: null, value: small, headers: [], ...record },
  );
const truncated = ({ headers }) => headers.find(([name]) => name === 'callbackd-truncated')?.[1].toString();

it.each([
  ['value', { value: huge }],
  ['key', { key: huge }],
  ['header', { headers: [['trace', huge]] }],
])('never tries to write a huge %s, and ends with a copy that is small enough for any topic', (_, record) => {
  const copies = copiesOf(record);
  expect(Math.max(...copies.map((copy) => sizeOf(copy, 0)))).toBeLessThanOrEqual(8 * MIB);
  expect(sizeOf(copies.at(-1)!, 0)).toBeLessThan(900);
  expect(copies.map(truncated)).not.toContain(undefined);
});

it('keeps the whole value if only a header is too large', () => {
  const [first] = copiesOf({ headers: [['trace', huge]] });
  expect(first.value).toEqual(small);
  expect(truncated(first)).toBe('the first 5000 of 5000 bytes, 256 of the key at most, and no headers');
});
