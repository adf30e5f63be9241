import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readFields } from '../../../src/contract/read.js';
import { readInput, rawRecordOf } from '../../../src/kafka/intake/read-input.js';
import { record, T0 } from '../kafka/records.js';

const url = 'https://shop.example/notify';
function read(headers: Record<string, string | Buffer>, { offset = 0, fields = {} } = {}): any {
  const pairs = Object.entries(headers).map(([name, value]): [string, Buffer] => [name, Buffer.from(value)]);
  const fetched = record(offset, { url, body: 'paid', ...fields }, { headers: pairs });
  return readInput(rawRecordOf('requested', 0, fetched, T0), undefined);
}
const idOf = (...what: Parameters<typeof read>) => read(...what).request.id;
const hex = (digits: string) => Buffer.from(digits, 'hex');

describe('the Kafka header `id`', () => {
  it.each(['pay-1', '订单-1', ' spaced ', '\ufeffmarked', 'tab\tbed', '\u0001\u0002', '\ufffd'])(
    'becomes the id unchanged if it is the text %j',
    (id) => expect(idOf({ id })).toBe(id),
  );

  it.each(['00000000000000ff', '00000000000000fe', '0000000000000001', '7e010203', '550e8400e29b41d4a716446655440000'])(
    'becomes a hex id if it is the bytes %s',
    (digits) => expect(idOf({ id: hex(digits) })).toBe(digits),
  );

  it('gives different bytes different ids, and rejects none', () => {
    const bytes = fc.oneof(fc.uint8Array({ minLength: 8, maxLength: 16 }), fc.uint8Array({ minLength: 200 }));
    const headers = fc.sample(bytes, { seed: 1, numRuns: 2000 }).map((each) => Buffer.from(each));
    const distinct = new Set(headers.map((each) => each.toString('hex')));
    expect(new Set(headers.map((id) => idOf({ id }))).size).toBe(distinct.size);
  });

  it('is read in the same way as an Avro id of bytes', () => {
    expect(readFields({ id: hex('00ff'), url }, { defaultId: () => '' })).toMatchObject({ request: { id: '00ff' } });
  });
});

describe("a CloudEvent's headers", () => {
  const event = { ce_source: '/payments', ce_id: '1' };

  it('give the event the same id wherever it is in the topic', () => {
    expect([idOf(event), idOf(event, { offset: 9 })]).toEqual(['/payments#1', '/payments#1']);
    expect(idOf({ ce_id: 'pay-1' })).toBe('pay-1');
  });

  it('keep the events of different sources apart, however the source is written', () => {
    const events = [
      ['/payments', '1'],
      ['/refunds', '1'],
      ['/a#b', 'c'],
      ['/a', 'b#c'],
      ['/~shop', '1'],
      ['/long'.repeat(60), '1'],
      ['/long'.repeat(60), '2'],
    ];
    expect(new Set(events.map(([ce_source, ce_id]) => idOf({ ce_source, ce_id }))).size).toBe(events.length);
  });

  it("are overridden by the request's own id and by the header `id`", () => {
    expect(idOf(event, { fields: { id: 'own' } })).toBe('own');
    expect(idOf({ ...event, id: 'header' })).toBe('header');
  });
});
