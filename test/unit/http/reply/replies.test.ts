import { brotliCompressSync, constants, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import {
  CLOSE,
  endlessly,
  reply,
  RESET,
  type SocketStep,
  startSocketReceiver,
} from '../../../support/merchants/socket-receiver.js';
import { until } from '../../../support/until.js';
import { sender, started } from '../test-sender.js';

const send = sender();
const WORD = { ack: { equals: 'success' } };
const WECHAT = { policy: 'wechatpay-classic' };
const OK = 'HTTP/1.1 200 OK\r\n';
const CHUNKED = `${OK}Transfer-Encoding: chunked\r\n\r\n`;
const SUCCESS = reply(200, 'success');
const CONTINUE = 'HTTP/1.1 100 Continue\r\n\r\n';
const GZIP = { 'Content-Encoding': 'gzip' };
const DEFLATE = { 'Content-Encoding': 'deflate' };
const CHINESE_WORD = { ack: { equals: '成功' } };
const typed = (type: string) => ({ 'Content-Type': type });
const gbk = (before: string, hex: string, after: string) =>
  Buffer.concat([Buffer.from(before), Buffer.from(hex, 'hex'), Buffer.from(after)]);
const byteByByte = (text: string) => text.split('').flatMap((byte) => [byte, 1]);

async function attempt(request: object, steps: SocketStep[]) {
  const receiver = await started(startSocketReceiver(steps));
  return { receiver, result: await send({ url: receiver.url, ...request }) };
}

describe.concurrent('a reply that acknowledges', () => {
  it.each<[string, object, SocketStep[]]>([
    ['XML with CDATA', WECHAT, [reply(200, '<xml>\n <return_code><![CDATA[SUCCESS]]></return_code>\n</xml>\n')]],
    [
      'XML behind a declaration',
      WECHAT,
      [reply(201, '<?xml version="1.0"?><xml><a /><return_code>SUCCESS</return_code></xml>')],
    ],
    ['XML in GBK', WECHAT, [reply(200, gbk('<xml><m>', 'b3c9b9a6', '</m><return_code>SUCCESS</return_code></xml>'))]],
    ['a failure inside, under a status rule', {}, [reply(200, '{"code":"FAIL"}')]],
    ['0 for "0"', { ack: { json: '/errcode', equals: '0' } }, [reply(200, '{"errcode":0}')]],
    ['204 with no length', { policy: 'wechatpay-v3' }, ['HTTP/1.1 204 No Content\r\n\r\n']],
    ['204 with a length of 0', {}, [reply(204)]],
    ['no reason phrase', WORD, ['HTTP/1.1 200\r\nContent-Length: 7\r\n\r\nsuccess']],
    ['HTTP/1.0', WORD, ['HTTP/1.0 200 OK\r\n\r\nsuccess', CLOSE]],
    ['a byte-order mark and a line end', WORD, [reply(200, '\ufeffsuccess\r\n')]],
    ['double quotes', WORD, [reply(200, '"success"')]],
    ['the word after 100 KiB of blanks', WORD, [reply(200, `${' '.repeat(100_000)}success`)]],
    ['bytes that are not text', {}, [reply(200, Buffer.from('e25c00ff', 'hex'))]],
    ['odd headers', WORD, [reply(200, 'success', { 'http.status': '1', $set: '', 'X-Name': '商户' })]],
    ['30 KiB of cookies', WORD, [reply(200, 'success', { 'Set-Cookie': 'a'.repeat(30_000) })]],
    ['100, unasked', WORD, [CONTINUE, 20, SUCCESS]],
    ['100 twice, in one packet with the reply', WORD, [CONTINUE + CONTINUE + SUCCESS.toString()]],
    ['100, a byte at a time', WORD, [...byteByByte(CONTINUE), SUCCESS]],
    ['102, 103 and 100', WORD, ['HTTP/1.1 102 P\r\n\r\nHTTP/1.1 103 E\r\nLink: </a>\r\n\r\n', 20, CONTINUE, SUCCESS]],
    ['a body that ends with the connection', WORD, [`${OK}Connection: close\r\n\r\nsuccess`, 50, CLOSE]],
    ['a body with no length, then closed', WORD, [`${OK}\r\nsuccess`, 50, CLOSE]],
    ['chunks', WORD, [`${CHUNKED}3\r\nsuc\r\n`, 20, '4\r\ncess\r\n0\r\n\r\n']],
    ['chunks with an extension and a trailer', WORD, [`${CHUNKED}7;a=b\r\nsuccess\r\n0\r\nX-T: 1\r\n\r\n`]],
    ['a line end beyond the declared length', WORD, [`${SUCCESS.toString()}\r\n`]],
    ['a page beyond the declared length', WORD, [`${SUCCESS.toString()}<!-- 3 ms -->`]],
    ['a whole reply, then a reset', WORD, [SUCCESS, 50, RESET]],
    ['gzip, unasked', WORD, [reply(200, gzipSync('success'), GZIP)]],
    ['X-GZIP', WORD, [reply(200, gzipSync('success'), { 'content-encoding': 'X-GZIP' })]],
    ['deflate', WORD, [reply(200, deflateSync('success'), { 'Content-Encoding': 'deflate' })]],
    ['deflate with no zlib header', WORD, [reply(200, deflateRawSync('success'), DEFLATE)]],
    ['the plain word, labelled as deflate', WORD, [reply(200, 'success', DEFLATE)]],
    ['a Chinese word in GBK', CHINESE_WORD, [reply(200, gbk('', 'b3c9b9a6', ''), typed('text/plain; charset=GBK'))]],
    ['a Chinese word with no charset', CHINESE_WORD, [reply(200, '成功', typed('text/plain'))]],
    ['the word in UTF-16', WORD, [reply(200, Buffer.from('success', 'utf16le'), typed('text/plain;charset="UTF-16"'))]],
    ['a byte-order mark under another charset', WORD, [reply(200, '\ufeffsuccess', typed('text/html;charset=gb2312'))]],
    ['a charset that does not exist', WORD, [reply(200, 'success', typed('text/plain; charset=utf8mb4'))]],
    ['a type that is none', WORD, [reply(200, 'success', typed('json'))]],
    ['brotli', WORD, [reply(200, brotliCompressSync('success'), { 'Content-Encoding': 'br' })]],
    ['the plain word, labelled as gzip', WORD, [reply(200, 'success', GZIP)]],
    ['a charset for an encoding', WORD, [reply(200, 'success', { 'Content-Encoding': 'UTF-8' })]],
    ['a body cut short, under a status rule', {}, [`${OK}Content-Length: 10\r\n\r\nsuc`, CLOSE]],
    ['a body held open, under a status rule', { timeout: '2s' }, [`${OK}Content-Length: 10\r\n\r\nsuc`]],
    ['an endless body, under a status rule', {}, [`${OK}\r\n`, endlessly('x'.repeat(16_384))]],
  ])('%s', async (_, request, steps) => {
    const { result, receiver } = await attempt(request, steps);
    expect(result).toMatchObject({ kind: 'acknowledged' });
    expect(receiver.requests).toHaveLength(1);
  });
});

describe.concurrent('a reply that does not acknowledge', () => {
  const soon = { ...WORD, timeout: '2s' };
  it.each<[string, object, SocketStep[], string, number?]>([
    [
      'HTML with the word',
      WECHAT,
      [reply(200, '<!DOCTYPE html><html><p>return_code: SUCCESS<br></html>')],
      'not_acknowledged',
      200,
    ],
    [
      'the word in another element',
      WECHAT,
      [reply(200, '<xml><return_code>FAIL</return_code><b>SUCCESS</b></xml>')],
      'not_acknowledged',
      200,
    ],
    [
      'another value in the field',
      { ack: { json: '/code', equals: 'SUCCESS' } },
      [reply(200, '{"code":"FAIL"}')],
      'not_acknowledged',
      200,
    ],
    ['the word inside a longer one', WORD, [reply(200, 'unsuccessful')], 'not_acknowledged', 200],
    ['500 with the word', WORD, [reply(500, 'success')], 'bad_status', 500],
    ['201 where 200 or 204 is needed', { policy: 'wechatpay-v3' }, [reply(201)], 'bad_status', 201],
    ['302', WORD, [reply(302, '', { Location: '/elsewhere' })], 'bad_status', 302],
    ['307', {}, [reply(307, '', { Location: '/elsewhere' })], 'bad_status', 307],
    ['304, which has a length and no body', {}, ['HTTP/1.1 304 X\r\nContent-Length: 5\r\n\r\n'], 'bad_status', 304],
    ['407 with no proxy', {}, [reply(407)], 'bad_status', 407],
    ['a status beyond 599', {}, [reply(999)], 'bad_status', 999],
    ['100, then 500', {}, [CONTINUE, reply(500)], 'bad_status', 500],
    ['100 and nothing more', soon, [CONTINUE], 'timeout'],
    ['101', {}, ['HTTP/1.1 101 X\r\nUpgrade: h2c\r\nConnection: upgrade\r\n\r\n'], 'connection_reset'],
    [
      'the word, but shorter than declared',
      WORD,
      [`${OK}Content-Length: 12\r\n\r\nsuccess`, CLOSE],
      'connection_reset',
      200,
    ],
    ['the word, but with no last chunk', WORD, [`${CHUNKED}7\r\nsuccess\r\n`, CLOSE], 'connection_reset', 200],
    ['a body held open', soon, [`${OK}Content-Length: 10\r\n\r\nsuc`], 'timeout', 200],
    ['a body that drips', soon, [`${OK}\r\nsuccess`, endlessly(' ', 100)], 'timeout', 200],
    ['a head that drips', soon, [`${OK}X: `, endlessly('x', 100)], 'timeout'],
    ['no reply', soon, [], 'timeout'],
    ['a close', {}, [CLOSE], 'connection_reset'],
    ['a reset', {}, [RESET], 'connection_reset'],
    ['SSH', {}, ['SSH-2.0-OpenSSH_9.2\r\n', CLOSE], 'bad_reply'],
    ['the word with no head', WORD, ['success', CLOSE], 'bad_reply'],
    ['two lengths that differ', WORD, [`${OK}Content-Length: 7\r\nContent-Length: 9\r\n\r\nsuccess!!`], 'bad_reply'],
    ['a chunk longer than its size', WORD, [`${CHUNKED}7\r\nsuccess!!\r\n0\r\n\r\n`], 'bad_reply', 200],
    ['a chunk with no size', WORD, [`${CHUNKED}success\r\n`], 'bad_reply', 200],
    ['an endless body', WORD, [`${OK}\r\nsuccess`, endlessly(' '.repeat(65_536))], 'bad_reply', 200],
    ['endless headers', {}, [OK, endlessly('X-A: b\r\n'.repeat(2000))], 'bad_reply'],
    ['endless 1xx replies', {}, [endlessly(CONTINUE.repeat(2000))], 'bad_reply'],
    ['endless blank lines', {}, [endlessly('\r\n'.repeat(20_000))], 'bad_reply'],
    ['an endless chunk extension', WORD, [`${CHUNKED}7;a=`, endlessly('b'.repeat(65_536))], 'bad_reply', 200],
  ])('%s', async (_, request, steps, error, statusCode) => {
    const { result, receiver } = await attempt(request, steps);
    expect(result).toMatchObject({ error, detail: expect.any(String) });
    expect(result.reply?.statusCode).toBe(statusCode);
    expect(receiver.requests).toHaveLength(1);
  });
});

describe.concurrent('a reply', () => {
  const huge = Buffer.alloc(32 * 1024 * 1024, 'a');
  it.each([
    ['gzip', gzipSync(huge)],
    ['deflate', deflateRawSync(huge)],
    ['br', brotliCompressSync(huge, { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } })],
  ])('in %s that expands hugely is decoded no further than the limit', async (encoding, bytes) => {
    const steps = [reply(200, bytes, { 'Content-Encoding': encoding })];
    expect((await attempt(WORD, steps)).result.detail).toBe('the reply is over 1024 KiB once decoded');
    expect((await attempt({}, steps)).result.kind).toBe('acknowledged');
  });

  it('that times out has its connection closed', async () => {
    const { receiver } = await attempt({ timeout: '2s' }, []);
    await until(() => receiver.sockets[0].destroyed);
  });

  it.each([
    ['成', 682],
    ['😀', 512],
    ['a', 2048],
  ])('made of %s is stored up to 2 KiB, and cut between characters', async (character, count) => {
    const { result } = await attempt({}, [reply(200, character.repeat(3000))]);
    expect(result.reply.response).toBe(character.repeat(count));
  });

  it('is stored as the text that its charset decodes to', async () => {
    const { result } = await attempt({}, [reply(500, gbk('', 'c7a9c3fbb4edcef3', ''), typed('text/html;charset=gbk'))]);
    expect(result.reply).toEqual({ statusCode: 500, response: '签名错误' });
  });

  it.each([
    [301, 'https://www.shop.example/通知', 'https://www.shop.example/通知'],
    [302, '/login?next=%2Fn%3Fk%3Dsecret-1&sig=theirs', '/login?next=%2Fn%3Fk%3D***&sig=***'],
    [307, '//me:pass@shop.example/', '//me:***@shop.example/'],
    [308, `/${'a'.repeat(9000)}`, `/${'a'.repeat(2047)}`],
    [201, '/orders/1', undefined],
  ])("with %i has the redirect's target, without credentials", async (status, Location, kept) => {
    const { result } = await attempt({ headers: { 'X-Api-Key': 'secret-1' } }, [reply(status, '', { Location })]);
    expect(result.reply.location).toBe(kept);
  });

  it('keeps a body that looks like a 100 as it is', async () => {
    const { result } = await attempt({}, [CONTINUE, reply(200, CONTINUE)]);
    expect(result.reply.response).toBe(CONTINUE);
  });

  it.each([
    [429, '3', 3000],
    [503, ' 120 ', 120_000],
    [429, '86400000', 86_400_000],
    [500, '600', undefined],
    ...['-3', '1.5', 'soon', '', 'Wed, 21 Oct 2015 07:28:00 GMT'].map((value) => [429, value, undefined] as const),
  ])('%i with Retry-After "%s" asks for %s ms', async (status, value, ms) => {
    const { result } = await attempt({}, [reply(status, '', { 'RETRY-after': value })]);
    expect(result.retryAfterMs).toBe(ms);
  });

  it('may give Retry-After as a date', async () => {
    const date = new Date(Date.now() + 3_600_000).toUTCString();
    const { result } = await attempt({}, [reply(503, '', { 'Retry-After': date })]);
    expect(result.retryAfterMs / 3_600_000).toBeCloseTo(1, 1);
  });

  it("that repeats the request's credentials is stored without them", async () => {
    const headers = { Authorization: 'Bearer abc/def+ghi', Cookie: 'theme=dark; sid=0123456789' };
    const page = String.raw`abc/def+ghi abc\/def+ghi abc%2Fdef%2Bghi 0123456789 dark`;
    const { result } = await attempt({ ...WORD, headers }, [reply(200, page)]);
    expect(result.reply.response).toBe('*** *** *** *** dark');
    expect(result.detail).toContain('`*** *** *** *** dark`');
  });
});

describe.concurrent('a connection', () => {
  async function twoAttempts(steps: SocketStep[], onReuse?: SocketStep[]) {
    const receiver = await started(startSocketReceiver(steps, onReuse));
    const request = { url: receiver.url, ...WORD };
    const kinds = [(await send(request)).kind, (await send(request)).kind];
    return { kinds, connections: receiver.sockets.length };
  }
  const both = ['acknowledged', 'acknowledged'];

  it('is reused for the next request, also after a 100', async () => {
    expect(await twoAttempts([CONTINUE, SUCCESS])).toEqual({ kinds: both, connections: 1 });
  });

  it('is reused after a chunked reply, and after an HTTP/1.0 reply that asks for keep-alive', async () => {
    const chunks = `${CHUNKED}3\r\nsuc\r\n4;a=b\r\ncess\r\n0\r\nX-T: 1\r\n\r\n`;
    const old = 'HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\nContent-Length: 7\r\n\r\nsuccess';
    for (const whole of [chunks, old]) expect(await twoAttempts([whole])).toEqual({ kinds: both, connections: 1 });
  });

  const SIZED = 'Content-Length: 7\r\n\r\nsuccess';
  const IN_CHUNKS = 'Transfer-Encoding: chunked\r\n\r\n7\r\nsuccess\r\n0\r\n\r\n';
  it.each([
    ['a control byte in a cookie', `${OK}Set-Cookie: probe=\u0001abc; path=/\r\n${SIZED}`],
    ["a space before a header's colon", `${OK}X-Powered-By : shop\r\n${SIZED}`],
    ["a space before the length's colon", `${OK}Content-Length : 7\r\n\r\nsuccess`],
    ['a folded header', `${OK}X-Policy: a;\r\n Content-Length: 1\r\n${SIZED}`],
    ['a folded length', `${OK}Content-Length:\r\n\t7\r\n\r\nsuccess`],
    ['a line that is no header', `${OK}no colon here\r\nX Y(z): 1\r\n${SIZED}`],
    ['a length beside chunks', `${OK}Content-Length: 3\r\n${IN_CHUNKS}`],
    ['a length given twice', `${OK}Content-Length: 7\r\n${SIZED}`],
    ['a length as a list', `${OK}Content-Length: 7, 7\r\n\r\nsuccess`],
    ['a length beside a coding that is not chunked', `${OK}Transfer-Encoding: identity\r\n${SIZED}`],
    ['bare line feeds', (OK + IN_CHUNKS).replaceAll('\r', '')],
    ["spaces after a chunk's size", OK + IN_CHUNKS.replace('7', '7  ')],
  ])(
    'whose reply has %s is not reused, although the reply counts, whether it arrives whole or a byte at a time',
    async (_, whole) => {
      for (const steps of [[whole], byteByByte(whole)]) {
        expect(await twoAttempts(steps)).toEqual({ kinds: both, connections: 2 });
      }
    },
  );

  it.each([
    ['closed on its next request', [SUCCESS], [CLOSE]],
    ['reset on its next request', [SUCCESS], [RESET]],
    ['closed after the reply, unannounced', [SUCCESS, CLOSE], []],
    ['to be closed, by its header', [reply(200, 'success', { Connection: 'close' })], []],
  ])('that is %s is replaced, and spends no attempt', async (_, steps, onReuse) => {
    expect(await twoAttempts(steps, onReuse)).toEqual({ kinds: both, connections: 2 });
  });

  it.each([
    ['after a part of the reply', ['HTTP/1.1 2', CLOSE]],
    ['after the receiver has had time to work', [1100, CLOSE]],
  ])('that is closed %s is not replaced, since the receiver may have processed the request', async (_, onReuse) => {
    expect(await twoAttempts([SUCCESS], onReuse)).toEqual({ kinds: ['acknowledged', 'unreachable'], connections: 1 });
  });

  it('that is refused fails as connection_refused', async () => {
    const receiver = await startSocketReceiver([]);
    receiver.close();
    expect(await send({ url: receiver.url })).toMatchObject({ kind: 'unreachable', error: 'connection_refused' });
  });
});
