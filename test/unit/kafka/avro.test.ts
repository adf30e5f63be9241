import avsc from 'avsc';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { REQUEST_AVRO } from '../../../src/callback/avro-schemas.js';
import { decoder, READING } from '../../../src/kafka/avro/values.js';

const reader = (schema) => decoder(avsc.Type.forSchema(schema, { ...READING }))!;
const roundTrip = (schema, value) => reader(schema)(avsc.Type.forSchema(schema, { wrapUnions: true }).toBuffer(value));
const long = (logicalType: string) => ({ type: 'long', logicalType });
const money = { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 };
const named = (name: string) => ({ type: 'record', name, fields: [{ name: 'n', type: 'int' }] });

describe('an Avro value', () => {
  it.each([
    ['a timestamp', long('timestamp-millis'), 1772359200123, '2026-03-01T10:00:00.123Z'],
    ['one in microseconds', long('timestamp-micros'), 1772359200123456, '2026-03-01T10:00:00.123Z'],
    ['a local one, still without a zone', long('local-timestamp-millis'), 1772359200000, '2026-03-01T10:00:00.000'],
    ['a date', { type: 'int', logicalType: 'date' }, 20_513, '2026-03-01'],
    ['a decimal', money, Buffer.from([0x03, 0xf2]), '10.10'],
    ['a small negative one', money, Buffer.from([0xfb]), '-0.05'],
    ['an unknown logical type', long('cents'), 1010, 1010],
    ['a date on a string as the string', { type: 'string', logicalType: 'date' }, 'today', 'today'],
    ['a decimal on a string as the string', { ...money, type: 'string' }, '10.10', '10.10'],
    ['a decimal with no precision', { type: 'bytes', logicalType: 'decimal', scale: 2 }, Buffer.of(1), '0.01'],
    ['a decimal on a fixed', { ...money, type: 'fixed', name: 'F', size: 1 }, Buffer.of(1), '0.01'],
    ['a union of an int and a long', ['int', 'long'], { long: 5 }, 5],
    ['a union of two records', [named('A'), named('B')], { B: { n: 1 } }, { n: 1 }],
    ['unions inside a map', { type: 'map', values: ['null', 'string'] }, { unwrap: { string: 'x' } }, { unwrap: 'x' }],
  ])('reads %s', (_, schema, written, read) => {
    expect(roundTrip(schema, written)).toEqual(read);
  });

  it.each([
    [{ type: 'int', logicalType: 'date' }, 0, [2], '1970-01-02'],
    [money, '\u0000', [2, 1], '0.01'],
    [['string', 'null'], null, [2], null],
  ])('reads a field of type %j with the default %j', (type, fallback, bytes, read) => {
    const inner = { type: 'record', name: 'Inner', fields: [{ name: 'n', type, default: fallback }] };
    const outer = { type: 'record', name: 'Outer', fields: [{ name: 'inner', type: inner, default: {} }] };
    expect(reader(outer)(Buffer.from(bytes))).toEqual({ inner: { n: read } });
  });

  it('keeps every digit of a long beyond 2^53', () => {
    expect(reader('long')(Buffer.from('8280808080808020', 'hex'))).toBe(9007199254740993n);
  });

  it('is refused at once if it claims a billion items, ends early or has bytes left over', () => {
    const billion = avsc.Type.forSchema('long').toBuffer(1e9);
    expect(() => reader({ type: 'array', items: 'string' })(billion)).toThrow('ends too soon');
    expect(() => reader('string')(Buffer.from([10, 65]))).toThrow('ends too soon');
    expect(() => reader('int')(Buffer.from([2, 2]))).toThrow('left over');
  });

  it('of any bytes is an object or an error', () => {
    const read = reader(REQUEST_AVRO);
    const property = fc.property(
      fc.array(fc.oneof(fc.constantFrom(0, 0, 2), fc.nat(255)), { size: 'large' }),
      (bytes) => {
        try {
          return typeof read(Buffer.from(bytes)) === 'object';
        } catch (error) {
          return error instanceof Error;
        }
      },
    );
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
