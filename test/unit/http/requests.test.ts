import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { startReceiver } from '../../support/receiver.js';
import { sender, started } from './test-sender.js';

const send = sender();
const receiver = await started(startReceiver());
const { origin } = receiver;

async function arrives(...attempt: Parameters<typeof send>) {
  expect(await send(...attempt)).toMatchObject({ kind: 'acknowledged' });
  return receiver.requests.at(-1)!;
}

describe('the receiver gets', () => {
  it.each([
    '/n?sign=a%2Bb%2fc%3D&name=%B2%E2%CA%D4',
    "/n?b=2&a=1&a=&&c&d='x'+y",
    '/n?json={"a":[1]}|^`<>\\',
    '/a/../b/./c//d/%2e%2E/',
    '/n?percent=100%&bad=%zz',
    '//double',
    '/n?',
  ])('the path and query %s as written', async (target) => {
    expect((await arrives({ url: origin + target })).url).toBe(target);
  });

  it.each([
    ['', '/'],
    ['?a=1', '/?a=1'],
    ['/n#top?x', '/n'],
    ['/通知?q=a b&r=%20', '/%E9%80%9A%E7%9F%A5?q=a%20b&r=%20'],
  ])('"%s" as %s, since HTTP can\'t carry it as written', async (written, target) => {
    expect((await arrives({ url: origin + written })).url).toBe(target);
  });

  it('any bytes, unchanged', async () => {
    const unchanged = async (bytes: Uint8Array) => {
      const bodyBase64 = Buffer.from(bytes).toString('base64');
      expect((await arrives({ url: origin, body: undefined, bodyBase64 })).body.toString('base64')).toBe(bodyBase64);
    };
    await fc.assert(fc.asyncProperty(fc.uint8Array({ minLength: 1, maxLength: 300 }), unchanged), { seed: 7 });
  });

  it('a GBK body under its own content type', async () => {
    const bytes = Buffer.from('7375626a6563743db2e2cad4267369676e3d41', 'hex');
    const contentType = 'application/x-www-form-urlencoded; charset=GBK';
    const { body, headers } = await arrives({
      url: origin,
      body: undefined,
      bodyBase64: bytes.toString('base64'),
      contentType,
    });
    expect([body, headers['content-type'], headers['content-length']]).toEqual([bytes, contentType, '19']);
  });

  it('a form as the body, or after the query for GET', async () => {
    const request = { url: `${origin}/n?x=%2f`, body: undefined, form: { a: '1 2', b: '成' } };
    expect(await arrives(request)).toMatchObject({
      text: 'a=1+2&b=%E6%88%90',
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
    });
    expect(await arrives({ ...request, method: 'GET' })).toMatchObject({ url: '/n?x=%2f&a=1+2&b=%E6%88%90', text: '' });
  });

  it.each(['PUT', 'PATCH', 'DELETE', 'GET'])('a body with %s', async (method) => {
    expect(await arrives({ url: origin, method, body: 'x' })).toMatchObject({ method, text: 'x' });
  });

  it("callbackd's own headers, which a request can't replace, and the request's, which replace the defaults", async () => {
    const headers = { 'Webhook-Id': 'mine', 'User-Agent': 'pay/1', 'Content-Type': 'text/xml', 'X-Order': '7' };
    expect((await arrives({ url: origin, headers })).headers).toEqual({
      host: `127.0.0.1:${receiver.port}`,
      accept: '*/*',
      connection: 'keep-alive',
      'content-length': '2',
      'content-type': 'text/xml',
      'user-agent': 'pay/1',
      'x-order': '7',
      'webhook-id': 'cb_1',
      'webhook-timestamp': expect.stringMatching(/^\d{10}$/),
      'callbackd-attempt': '1',
    });
  });

  it("the request's own Accept in place of the default", async () => {
    expect((await arrives({ url: origin, headers: { Accept: 'text/xml' } })).headers.accept).toBe('text/xml');
  });

  it("the URL's user and password as Basic authentication", async () => {
    const { headers } = await arrives({ url: origin.replace('//', '//shop:p%40ss%3A%E6%88%90@') });
    expect(headers.authorization).toBe(`Basic ${Buffer.from('shop:p@ss:成').toString('base64')}`);
  });

  it.each([
    [{ type: 'basic', username: 'shop', password: 'open sesame' }, 'Basic c2hvcDpvcGVuIHNlc2FtZQ=='],
    [{ type: 'bearer', token: 'abc' }, 'Bearer abc'],
  ] as const)("the endpoint's headers and %o over the request's", async (auth, authorization) => {
    const endpoint = { url: origin, auth, headers: { 'X-Shop': 'endpoint' } };
    const { headers } = await arrives({ headers: { 'x-shop': 'request', Authorization: 'request' } }, { endpoint });
    expect(headers).toMatchObject({ authorization, 'x-shop': 'endpoint' });
  });
});

describe('an address that an operator gave', () => {
  const elsewhere = `http://localhost:${receiver.port}/new`;
  const request = { url: origin.replace('//', '//shop:pass@'), headers: { Cookie: 'sid=1', 'X-Order': '7' } };

  it('gets the credentials at the same origin', async () => {
    const { headers, url } = await arrives(request, { movedTo: `${origin}/new` });
    expect([url, headers.authorization, headers.cookie]).toEqual(['/new', `Basic ${btoa('shop:pass')}`, 'sid=1']);
  });

  it("gets the endpoint's query token in place of its mask, at the same origin only", async () => {
    const endpoint = { url: `${origin}/old?token=abc` };
    expect((await arrives({}, { endpoint, movedTo: `${origin}/new?token=***` })).url).toBe('/new?token=abc');
    expect((await arrives({}, { endpoint, movedTo: `${elsewhere}?token=***` })).url).toBe('/new');
  });

  it("gets none of the request's credentials at another origin", async () => {
    const { headers } = await arrives(request, { movedTo: elsewhere });
    expect([headers.authorization, headers.cookie, headers['x-order']]).toEqual([undefined, undefined, '7']);
  });

  it("gets none of the endpoint's credentials at another origin, but is signed", async () => {
    const endpoint = {
      url: origin,
      auth: { type: 'bearer' as const, token: 'abc' },
      headers: { 'X-Api-Key': 'key', 'X-Shop': '42' },
      signing: { scheme: 'github' as const, secrets: ['secret'] },
    };
    const { headers } = await arrives({}, { endpoint, movedTo: elsewhere });
    expect([headers.authorization, headers['x-api-key'], headers['x-shop']]).toEqual([undefined, undefined, '42']);
    expect(headers['x-hub-signature-256']).toMatch(/^sha256=/);
  });
});
