import { describe, expect, it } from 'vitest';
import { readFields } from '../../../src/contract/read.js';
import { CONTEXT, read, rejection, request, url } from './reading.js';

const BODY = '{"z": 1.50,"9":[ 18446744073709551615 ]}';
const RECORD = `{"id":"pay-1","url":"${url}","body":${BODY}}`;

describe('the value of a record', () => {
  it.each([
    ['as it is', RECORD],
    ['behind a byte-order mark', `\ufeff${RECORD}`],
    ['between blank lines', `\r\n\t${RECORD}\r\n`],
    ['inside a JSON string', JSON.stringify(RECORD)],
    ['inside two JSON strings', JSON.stringify(JSON.stringify(RECORD))],
    ["inside Kafka Connect's envelope", `{"schema":{"type":"struct","fields":[]},"payload":${RECORD}}`],
    ['inside an envelope with no schema, payload first', `{ "payload" : ${RECORD} , "schema" : null }`],
    ['as a string inside an envelope', `{"schema":{"type":"string"},"payload":${JSON.stringify(RECORD)}}`],
  ])('is read %s', (_, value) => {
    expect(request(value)).toEqual({ id: 'pay-1', tenant: 'default', url, body: Buffer.from(BODY) });
  });

  it.each([
    ['nothing', ''],
    ['plain words', 'order 1001 is paid'],
    ['JSON that stops short', RECORD.slice(0, -9)],
    ['two requests in a row', RECORD + RECORD],
    ["Python's spelling of a dict", "{'url': 'https://shop.example'}"],
    ['a comma too many', `{"url":"${url}",}`],
    ['Avro with no prefix', Buffer.from('0a7061792d310200', 'hex')],
    ['a serialized Java object', Buffer.from('aced0005737200', 'hex')],
    ['UTF-16', Buffer.from(`\ufeff${RECORD}`, 'utf16le')],
    ['GBK inside a JSON string', Buffer.from(`{"url":"${url}","body":"\xb6\xa9\xb5\xa5"}`, 'latin1')],
  ])('is undecodable if it is %s', (_, value) => {
    expect(rejection(value)).toMatchObject({ reason: 'undecodable', message: expect.stringContaining('; write') });
  });

  it.each(['null', '17', 'false', `[${RECORD}]`, '{"schema":null,"payload":null}'])('is invalid as %s', (value) => {
    expect(rejection(value)).toMatchObject({ reason: 'invalid', message: expect.stringContaining('write one object') });
  });

  it.each(['hunter2', '{"password":hunter2}', `{"url":"${url}","token":'hunter2', "more": 1}`, '[hunter2'])(
    'is not quoted when it is not JSON: %s',
    (value) => expect(rejection(value).message).not.toContain('hunter2'),
  );
});

describe("a request's fields", () => {
  it.each(['content_type', 'ContentType', 'CONTENT_TYPE', 'content-type'])('may be named like %s', (name) => {
    expect(request({ [name]: 'text/xml' })).toEqual(request({ contentType: 'text/xml' }));
  });

  it('may be snake_case inside ack too', () => {
    expect(request({ max_attempts: 3, ordering_key: 'o', ack: { equals: 'ok', ignore_case: true } })).toMatchObject({
      maxAttempts: 3,
      orderingKey: 'o',
      ack: { equals: 'ok', ignoreCase: true },
    });
  });

  it('may not disagree in two spellings', () => {
    expect(rejection({ maxAttempts: 2, max_attempts: 3 }).message).toContain('maxAttempts is given twice');
    expect(request({ maxAttempts: 2, max_attempts: 2 }).maxAttempts).toBe(2);
  });

  const OPTIONAL = `tenant reference type endpoint method headers contentType bodyBase64 form policy ladder maxAttempts
    ack timeout deliverAt delay expiresAt orderingKey metadata action commandId`.split(/\s+/);

  it.each([null, ''])('count as absent when they are %j', (empty) => {
    expect(request(Object.fromEntries(OPTIONAL.map((name) => [name, empty])))).toEqual(request({}));
  });

  it.each([
    { headers: {}, form: {}, metadata: {} },
    { headers: [], metadata: [] },
    { headers: { 'X-Trace': null } },
    { deliverAt: '0001-01-01T00:00:00Z', expiresAt: '0001-01-01T00:00:00' },
    { deliverAt: '1970-01-01T00:00:00Z', expiresAt: '1970-01-01T00:00:00Z' },
    { ack: { status: null, equals: '', json: '', xml: '', ignoreCase: false } },
    { ack: { Status: [], Equals: '', IgnoreCase: false } },
  ])('count as absent when they have the zero values %j', (zeros) => expect(request(zeros)).toEqual(request({})));

  it.each(['9007199254740993', '20260301000000000000000001', '0', '-7', '10.10', '1e3'])(
    'keep the number %s digit for digit',
    (n) => {
      const maps = `"headers":{"n":${n}},"metadata":{"n":${n}},"form":{"n":${n}}`;
      expect(request(`{"id":${n},"tenant":${n},"reference":${n},"ordering_key":${n},"url":"${url}",${maps}}`)).toEqual({
        id: n,
        tenant: n,
        reference: n,
        orderingKey: n,
        url,
        headers: { n },
        metadata: { n },
        form: `n=${n}`,
      });
    },
  );

  it.each(['订单-1', 'a/b?c#d', '$where.x', ' spaced ', '😀'.repeat(256)])('take the id %s unchanged', (id) => {
    expect(request({ id }).id).toBe(id);
  });

  it('take the default id if they have none', () => {
    expect([undefined, null, ''].map((id) => request({ id }).id)).toEqual(['derived', 'derived', 'derived']);
  });

  it('are ignored, and listed by name, when they are unknown', () => {
    const { unknownFields, ...rest } = request({ urgent: true, notify_times: 5, constructor: 1, unset: null });
    expect(unknownFields).toEqual(['urgent', 'notify_times', 'constructor']);
    expect(rest).toEqual(request({}));
  });

  it('never pollute a prototype', () => {
    const read = request(`{"url":"${url}","body":"","__proto__":{"tenant":"x"},"metadata":{"__proto__":"y"}}`);
    expect(read).toMatchObject({ tenant: 'default', unknownFields: ['__proto__'] });
    expect(Object.entries(read.metadata)).toEqual([['__proto__', 'y']]);
  });

  it.each([
    [{ method: ' put' }, { method: 'PUT' }],
    [{ maxAttempts: '5' }, { maxAttempts: 5 }],
    [{ ladder: '5s' }, { ladder: [5000] }],
    [{ ladder: '15s/15s/3m' }, { ladder: [15_000, 15_000, 180_000] }],
    [{ ladder: '1s, 2s 1m' }, { ladder: [1000, 2000, 60_000] }],
    [{ ack: { status: 204 } }, { ack: { status: [204] } }],
    [{ ack: { equals: true, ignoreCase: true } }, { ack: { equals: 'true', ignoreCase: true } }],
    [{ ack: { equals: false, ignoreCase: false } }, { ack: { equals: 'false' } }],
    [{ ack: { json: '/errcode', equals: 0 } }, { ack: { json: '/errcode', equals: '0' } }],
    [{ ack: {} }, { ack: {} }],
  ])('read %j as %j', (written, meant) => expect(request(written)).toEqual({ ...request({}), ...meant }));
});

describe('a rejection', () => {
  it.each([
    [{ id: 'a~b' }, 'id "a~b" holds a ~'],
    [{ id: { oid: 1 } }, 'id {…} is not text; write a string'],
    [{ tenant: 'a\0b' }, 'tenant "a\\u0000b" holds a NUL'],
    [{ reference: 'cut \ud83d' }, 'reference "cut \\ud83d" holds half of a surrogate pair'],
    [{ method: 'CONNECT' }, 'method "CONNECT" is not known; write one of POST, GET, PUT, PATCH, DELETE'],
    [{ delay: 1800 }, 'delay 1800 has no unit; write "1800ms" or "1800s"'],
    [{ timeout: '30' }, 'timeout "30" has no unit'],
    [{ delay: 'P1M' }, 'delay "P1M" is not a duration; write one such as'],
    [{ ladder: ['5s', 30] }, 'ladder[1] 30 has no unit'],
    [{ ladder: ['5s 30s 2m'] }, 'ladder[0] "5s 30s 2m" is several durations'],
    [{ deliverAt: '2026-03-01 10:00' }, 'deliverAt "2026-03-01 10:00" has no time zone; write 2026-03-01T10:00:00Z'],
    [{ deliverAt: [2026, 3, 1, 10, 0] }, 'deliverAt […] is not a time; write one such as'],
    [{ expiresAt: { seconds: 1, nanos: 0 } }, 'expiresAt {…} is not a time'],
    [{ expiresAt: 3600 }, 'expiresAt 3600 is before 1973'],
    [{ deliverAt: '1970-01-21T12:19:19.200Z' }, 'deliverAt "1970-01-21T12:19:19.200Z" is before 1973'],
    [{ expiresAt: '1970-01-01T00:00:30Z' }, 'is before 1973'],
    [{ maxAttempts: 2.5 }, 'maxAttempts 2.5 is outside the limit; write a whole number'],
    [{ ack: 'success' }, 'ack "success" is not an object; write one such as {"equals": "success"}'],
    [{ ack: { equal: 'ok' } }, 'ack.equal is not a known field; write equals'],
    [{ ack: { json: '$.data.code', equals: 0 } }, 'ack.json "$.data.code" is not a JSON pointer; write "/data/code"'],
    [{ ack: { xml: '/xml/return_code', equals: 'OK' } }, 'write the name alone'],
    [{ ack: { json: '/code' } }, 'add equals'],
    [{ ack: { status: ['2xx'] } }, 'ack.status[0] "2xx" is not a status'],
    [{ metadata: { cart: [1] } }, 'metadata.cart is not text; write a string'],
    [{ url: undefined, notifyUrl: url }, 'url is missing (not known: notifyUrl)'],
    [{ endpoint: 'main' }, 'url and endpoint are both given; keep one'],
  ])('of %j names the field, the value and what to write', (fields, message) => {
    expect(rejection(fields)).toMatchObject({ reason: 'invalid', message: expect.stringContaining(message) });
  });

  it("has the record's id and tenant, as far as those can be read", () => {
    const whose = { tenant: 'shop', reference: 'order-1', type: 'paid' };
    expect(rejection({ ...whose, delay: 1 })).toMatchObject({ ...whose, id: 'pay-1' });
    expect(rejection({ id: [], tenant: 'shop' })).toMatchObject({ id: undefined, tenant: 'shop' });
    expect(rejection({ tenant: {} })).toMatchObject({ id: 'pay-1', tenant: undefined });
  });

  it('has a message of one line', () => {
    expect(rejection({ method: 'A\r\nB\u001b[2J\u202e' }).message).toContain('"A\\r\\nB\\u001b[2J\\u202e"');
  });
});

describe('a command', () => {
  const command = (fields, origin?) => read(JSON.stringify({ id: 'pay-1', ...fields }), origin);

  it.each([
    [{ action: 'CANCEL' }, { action: 'cancel' }],
    [{ action: 'cancel', url, body: 'the request again', delay: '30m' }, { action: 'cancel' }],
    [
      { action: 'retry', id: 'pay-1~main', tenant: 42, command_id: 7 },
      { action: 'retry', id: 'pay-1~main', tenant: '42', commandId: '7' },
    ],
    [
      { action: 'reschedule', deliver_at: 1_800_000_000, delay: '-5m' },
      { action: 'reschedule', deliverAt: 1_800_000_000_000, delay: -300_000 },
    ],
  ])('is read from %j', (written, meant) => {
    expect(command(written).command).toEqual({ id: 'pay-1', tenant: 'default', ...meant });
  });

  it.each([
    [{ action: 'pause' }, 'action "pause" is not known; write one of cancel, reschedule, retry'],
    [{ action: 'cancel', id: null }, 'id is missing'],
    [{ action: 'reschedule' }, 'write deliverAt or delay'],
    [{ action: 'reschedule', deliverAt: '0001-01-01T00:00:00Z' }, 'write deliverAt or delay'],
    [{ action: 'retry', delay: '1m' }, 'write reschedule'],
    [{ action: 'retry', url }, 'url is not for a command'],
    [{ action: 'reschedule', delay: '1m', url }, 'url is not for a command'],
  ])('is invalid as %j', (written, message) => {
    expect(command(written).rejection).toMatchObject({ reason: 'invalid', message: expect.stringContaining(message) });
  });

  it("carries a new address only on the API's own topic", () => {
    expect(command({ action: 'retry', url }, { internal: true }).command.url).toBe(url);
  });
});

describe('a decoded record', () => {
  it('keeps the digits of a bigint, and accepts bytes and dates', () => {
    const big = 2n ** 63n - 1n;
    const fields = { id: big, url: Buffer.from(url), body: { big }, deliverAt: new Date(1_800_000_000_000) };
    expect(readFields(fields, CONTEXT)).toEqual(
      read(`{"id":${big},"url":"${url}","body":{"big":${big}},"deliverAt":1800000000}`),
    );
  });

  it('is refused when a number has already lost digits', () => {
    expect(readFields({ id: 2 ** 53 + 2, url }, CONTEXT)).toMatchObject({ rejection: { reason: 'invalid' } });
  });
});
