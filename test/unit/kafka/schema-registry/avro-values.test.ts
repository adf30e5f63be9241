import avsc from 'avsc';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { REQUEST_AVRO } from '../../../../src/contract/avro-schemas.js';
import { avroDecoder } from '../../../../src/kafka/schema-registry/avro-values.js';

function reader(schema) {
  const decoder = avroDecoder({ schema: JSON.stringify(schema), references: [] });
  return (bytes: Buffer) => decoder.fields(bytes);
}
const roundTrip = (schema, value) => reader(schema)(avsc.Type.forSchema(schema, { wrapUnions: true }).toBuffer(value));
const long = (logicalType: string) => ({ type: 'long', logicalType });
const money = { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 };
const named = (name: string) => ({ type: 'record', name, fields: [{ name: 'n', type: 'int' }] });

describe('an Avro value', () => {
  it.each([
    ['a timestamp', long('timestamp-millis'), 1772359200123, '2026-03-01T10:00:00.123Z'],
    ['one in microseconds', long('timestamp-micros'), 1772359200123456, '2026-03-01T10:00:00.123Z'],
    ['a local one, still without a zone', long('local-timestamp-millis'), 1772359200000, '2026-03-01T10:00:00.000'],
    ['the timestamp 0 like any other', long('timestamp-millis'), 0, '1970-01-01T00:00:00.000Z'],
    ['a float as it was written', 'float', 10.1, 10.1],
    [
      'floats in a union in an array',
      { type: 'array', items: ['null', 'float'] },
      [{ float: -0.3 }, null],
      [-0.3, null],
    ],
    ['a float with an unknown logical type', { type: 'float', logicalType: 'price' }, 1234.56, 1234.56],
    ['a double with all its digits', 'double', Math.fround(10.1), 10.100000381469727],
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

  it('reads any float as a number that is the same float, and any price as it was written', () => {
    const [type, read] = [avsc.Type.forSchema('float'), reader('float')];
    const property = fc.property(fc.float({ noNaN: true }), fc.nat(999_999), (float, cents) => {
      expect(Math.fround(read(type.toBuffer(float)) as number) === float).toBe(true);
      expect(read(type.toBuffer(cents / 100))).toBe(cents / 100);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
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

describe("a schema with names that Java takes and Avro's specification does not", () => {
  const record = (name: string, fields: object, more = {}) => ({
    type: 'record',
    name,
    fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
    ...more,
  });

  it.each(['shop.order-service', 'com.shop.Orders$', 'com.1688.pay', '支付'])(
    'is read in the namespace %s',
    (namespace) => {
      const schema = record('Paid', { a: named('Sum'), b: 'Sum', c: ['null', `${namespace}.Sum`] }, { namespace });
      expect(reader(schema)(Buffer.of(2, 4, 2, 6))).toEqual({ a: { n: 1 }, b: { n: 2 }, c: { n: 3 } });
    },
  );

  it('keeps apart two namespaces that differ only in such a character', () => {
    const schema = [named('a-b.Sum'), named('a_b.Sum'), { ...named('a$b.Sum'), aliases: ['old name'] }];
    expect(reader(schema)(Buffer.of(4, 2))).toEqual({ n: 1 });
  });

  it("gives fields and symbols the writer's names, also in a record that holds itself", () => {
    const state = { type: 'enum', name: '状态', symbols: ['待付', '已付'], default: '待付' };
    const schema = record('订单', { 金额: 'float', 状态: state, 'next-one': ['null', '订单'] });
    const amount = avsc.Type.forSchema('float').toBuffer(10.1);
    expect(JSON.stringify(reader(schema)(Buffer.concat([amount, Buffer.of(2, 2), amount, Buffer.of(0, 0)])))).toBe(
      '{"金额":10.1,"状态":"已付","next-one":{"金额":10.1,"状态":"待付","next-one":null}}',
    );
  });

  it('treats a name that looks like code as text', () => {
    const name = 'a = 1; throw new Error("ran"); this.b';
    expect(reader(record(name, { [name]: 'int' }))(Buffer.of(2))).toEqual({ [name]: 1 });
  });
});
