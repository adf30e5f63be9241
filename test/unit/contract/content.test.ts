import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isCredentialHeader, maskHeaders, maskUrl, unmaskUrl } from '../../../src/domain/secrets/mask.js';
import { commandSchema, requestSchema } from '../../../src/contract/request-schema.js';
import { read, rejection, request, url } from './reading.js';

const seeded = { seed: 4, numRuns: 500 };
const anyText = fc.string({ unit: 'binary' });

/** Generates JSON with any spacing and spelling that a serializer might use. */
const space = fc.constantFrom('', '', ' ', '\r\n\t');
const jsonString = fc.oneof(
  anyText.map((text) => JSON.stringify(text)),
  fc.constantFrom('"body"', '"\\\\"', '"\\\\\\""', '"}],:{["', '"\\u0022\\/"', '"\\ud83d"'),
);
const jsonNumber = fc.oneof(fc.bigInt().map(String), fc.constantFrom('10.10', '-0', '1E+2', '1e999', '0.000'));
const { jsonText } = fc.letrec<{ jsonText: string; spaced: string }>((tie) => ({
  spaced: fc.tuple(space, tie('jsonText'), space).map((parts) => parts.join('')),
  jsonText: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(jsonString, jsonNumber, fc.constantFrom('true', 'false', 'null')),
    fc.array(tie('spaced'), { maxLength: 4 }).map((items) => `[${items.join()}]`),
    fc
      .array(fc.tuple(jsonString, space, tie('spaced')), { maxLength: 4 })
      .map((members) => `{${members.map(([name, gap, value]) => `${name}${gap}:${value}`).join()}}`),
  ),
}));

describe('a body', () => {
  it('given as JSON is the exact text that was written, whatever surrounds it', () => {
    const body = jsonText.filter((text) => text !== 'null' && !text.startsWith('"'));
    const name = fc.constantFrom('"body"', '"Body"', '"b\\u006fdy"');
    const property = fc.property(body, name, jsonText, jsonText, space, (text, key, before, after, gap) => {
      const record = `${gap}{"a":${before},${gap}${key}${gap}:${gap}${text}${gap},"url":"${url}","z":${after}}`;
      expect(request(record).body.toString()).toBe(text);
      expect(request(JSON.stringify(record)).body.toString()).toBe(text);
      expect(request(`{"schema":${before},"payload":${record}}`).body.toString()).toBe(text);
    });
    fc.assert(property, seeded);
  });

  it("given as a string is that string's UTF-8 bytes", () => {
    const examples = [[''], ['\ufeff<xml>\r\n<a><![CDATA[已付 "1"]]></a></xml> '], ['t=%B6%A9%B5%A5&sign=x%2By%3D']];
    const property = fc.property(anyText, (body) => request({ body }).body.equals(Buffer.from(body)));
    fc.assert(property, { ...seeded, examples: examples as [string][] });
  });

  it('given as base64 is the decoded bytes, whether it is padded, URL-safe or wrapped', () => {
    const property = fc.property(fc.uint8Array({ minLength: 1, maxLength: 200 }), (array) => {
      const bytes = Buffer.from(array);
      const padded = bytes.toString('base64');
      for (const bodyBase64 of [padded, bytes.toString('base64url'), `${padded.replaceAll(/.{76}/g, '$&\r\n')}\n`]) {
        expect(request({ body: null, bodyBase64 }).body).toEqual(bytes);
      }
    });
    fc.assert(property, seeded);
  });

  it.each(['{"paid":true}', 'data:text/plain;base64,YQ==', 'YQ==YQ==', 'YWJjZ', 'a b+'])(
    'is refused for the invalid base64 %s',
    (bodyBase64) => expect(rejection({ body: null, bodyBase64 }).message).toContain('bodyBase64 is not base64'),
  );

  it('given as a form decodes to the same names and values', () => {
    const pairs = fc.uniqueArray(fc.tuple(anyText, anyText), { minLength: 1, selector: ([name]) => name });
    const property = fc.property(pairs, (written) => {
      const members = written.map((pair) => pair.map((text) => JSON.stringify(text)).join(':'));
      expect([...new URLSearchParams(request(`{"url":"${url}","form":{${members.join()}}}`).form)]).toEqual(written);
    });
    fc.assert(property, seeded);
  });

  it('given as a form keeps its order, and has its percent signs escaped', () => {
    const { form } = request(`{"url":"${url}","body":"","form":{"z":"%5B 1+1=2&","2":true,"a":10.10,"gone":null}}`);
    expect(form).toBe('z=%255B+1%2B1%3D2%26&2=true&a=10.10');
  });

  it.each([
    [{ form: { a: 'b' } }, 'body and form'],
    [{ bodyBase64: 'YQ==' }, 'body and bodyBase64'],
    [{ body: null, bodyBase64: 'YQ==', form: { a: 'b' } }, 'bodyBase64 and form'],
  ])('may be given in only one way, so %j is refused', (fields, both) => {
    expect(rejection(fields).message).toBe(`${both} are both given; keep one`);
  });

  it('is refused if it has a lone surrogate', () => {
    expect(rejection({ body: 'cut \ud83d' }).message).toContain('body holds half of a surrogate pair');
  });
});

describe('a URL', () => {
  it.each([
    'http://shop.example',
    'HTTPS://Shop.Example:8443?x',
    "https://shop.example/./a/../b//c?who=D'Arcy&q=%7b%7D+&q=&flag",
    'https://api:s%3Acret@shop.example/',
    'https://[2001:db8::1]/通知',
    'https://商店.example/',
  ])('is kept as written, but for the white space around it: %s', (written) => {
    expect(request({ url: `\t\u00a0${written} \r\n` }).url).toBe(written);
  });

  it.each([
    'shop.example/notify',
    '//shop.example',
    'mailto:a@shop.example',
    'wss://shop.example',
    'file:///notify',
    ' ',
    'https://',
    'https:/shop.example',
    'https:///shop.example',
    'https://shop.example\\@other.example',
    'https://shop.example:99999',
    'https://shop.example:0',
    'https://my shop.example',
    `${url}\r\nX: 1`,
    5,
  ])('is invalid as %j', (written) => {
    expect(rejection({ url: written })).toMatchObject({ reason: 'invalid', message: expect.stringMatching(/^url /) });
  });

  it.each(['sftp://me:hunter2@shop.example', 'https://me:hunter2/?#@shop.example', 'shop.example?key=hunter2'])(
    'that is invalid is reported without its credentials: %s',
    (written) => expect(rejection({ url: written }).message).not.toContain('hunter2'),
  );

  it.each([
    ['ftp://shop.example/hook/token', '"ftp://shop.example"'],
    ['shop.example/hook/token', '"shop.example"'],
    ['https://shop.example\\token', '"https://shop.example"'],
    ['https://shop.example:0#token', '"https://shop.example:0"'],
    ['ftp://me:password@shop.example/token', '"ftp://***@shop.example"'],
    ['ftp://shop.example/hook@token', '"ftp://***"'],
  ])('that is invalid is reported without its path: %s', (written, shown) => {
    expect(rejection({ url: written }).message).toContain(`url ${shown} `);
  });

  it.each([
    ['https://me:***@shop.example/new', 'https://me:secret@shop.example/new'],
    ['https://me:other@shop.example/new', 'https://me:other@shop.example/new'],
    ['https://me:***@shop.example.org/new', undefined],
    ['https://you:***@shop.example/new', undefined],
  ])('%s, replacing a stored URL that has a password, is unmasked to %s', (written, meant) => {
    expect(unmaskUrl(written, 'https://me:secret@shop.example/old')).toBe(meant);
  });

  it.each([
    ['https://me:p@ss@shop.example/a@b', 'https://me:***@shop.example/a@b'],
    ['https://token@shop.example', 'https://***@shop.example'],
    ['https://token:@shop.example', 'https://***@shop.example'],
    ['https://shop.example/?to=a@b', 'https://shop.example/?to=a@b'],
  ])('%s is shown as %s', (written, shown) => expect(maskUrl(written)).toBe(shown));
});

describe('a header', () => {
  it.each([
    [{ 'X-Key': 'hunter2\r\nX-More: 1' }, 'headers.X-Key holds a line break'],
    [{ 'X-Key': 'hunter2 商店' }, 'percent-encode it'],
    [{ 'Authorization: hunter2': '' }, "is not a header's name"],
    [{ 'Content-Length': '3' }, 'headers.Content-Length belongs to the connection'],
    [{ 'x-key': 'hunter2', 'X-KEY': 'other' }, 'is given twice'],
    ['Authorization: hunter2', 'headers is not a map'],
    [{ 'X-Key': ['hunter2'] }, 'headers.X-Key is not text'],
  ])('that could not be sent is refused, and its value not shown: %j', (headers, advice) => {
    const { message } = rejection({ headers });
    expect(message).toContain(advice);
    expect(message).not.toContain('hunter2');
  });

  it('may not contradict contentType', () => {
    const headers = { 'content-type': 'text/xml' };
    expect(rejection({ headers, contentType: 'text/plain' }).message).toContain('differ; keep one');
    expect(request({ headers, contentType: 'text/xml' }).contentType).toBe('text/xml');
  });

  it('is masked if it is named like a credential', () => {
    const secret = ['Authorization', 'cookie', 'X-Api-Key', 'X-Access-Token', 'Wechatpay-Signature'];
    expect([...secret, 'Idempotency-Key', 'Accept'].filter(isCredentialHeader)).toEqual(secret);
    expect(maskHeaders({ Cookie: 'a=b', Accept: '*/*' })).toEqual({ Cookie: '***', Accept: '*/*' });
  });
});

describe('reading a record never throws', () => {
  const isInput = (input) => {
    expect(['request', 'command', 'rejection']).toContain(input.kind);
    if (input.rejection) expect(input.rejection.message).toMatch(/^[^\p{Cc}\p{Cs}]{10,1500}$/u);
  };

  it('on any bytes', () => {
    fc.assert(
      fc.property(fc.uint8Array(), (bytes) => isInput(read(Buffer.from(bytes)))),
      seeded,
    );
  });

  it('on any value in any field', () => {
    const name = fc.constantFrom(...Object.keys({ ...requestSchema.shape, ...commandSchema.shape }));
    const start = fc.constantFrom(`"url":"${url}"`, '"action":"reschedule","id":"a"');
    const property = fc.property(start, name, jsonText, (fields, key, value) => {
      isInput(read(`{${fields},"${key}":${value}}`));
      isInput(read(`{${fields},"${key}":{"status":${value},"equals":${value}}}`));
    });
    fc.assert(property, { ...seeded, numRuns: 2000 });
  });

  it('on a good record that is cut or damaged anywhere', () => {
    const good = Buffer.from(JSON.stringify({ url, body: { a: ['订', '\\"'] }, form: null, ladder: ['1s'], id: 5 }));
    const property = fc.property(fc.nat(good.length - 1), fc.nat(255), (at, byte) => {
      isInput(read(good.subarray(0, at)));
      isInput(read(Buffer.from(good).fill(byte, at, at + 1)));
    });
    fc.assert(property, seeded);
  });
});
