import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, describe, expect, it } from 'vitest';
import which from 'which';
import { curlOf } from '../../../../console/src/callback/curl.js';
import { startReceiver } from '../../../support/receiver.js';

const receiver = await startReceiver();
afterAll(() => receiver.close());

const PLAIN = {
  method: 'POST',
  headers: {},
  contentType: null,
  body: null,
  bodyBase64: null,
  form: null,
  webhookId: 'cb_1',
  roundAttempts: 2,
} as const;

/** Runs the curl command in a shell, and returns the request that arrives. */
async function run(callback, path = '/notify') {
  const command = curlOf({ ...PLAIN, ...callback }, receiver.origin + path, 1_700_000_000_500);
  expect(command).not.toMatch(/[^\P{Cc}\n]/u);
  const shell = spawn('sh', { stdio: ['pipe', 'ignore', 'ignore'], env: { PATH: process.env.PATH } });
  shell.stdin.end(command);
  expect(await once(shell, 'exit')).toEqual([0, null]);
  return receiver.requests.at(-1)!;
}

describe.runIf(process.env.CI || which.sync('curl', { nothrow: true }))('a callback copied as curl', () => {
  it.each([
    ['JSON as it was written', '{"amount": 10.10,\n "note":"订单"}'],
    ['what a shell would expand', `it's "$HOME" $(echo a) \`echo b\` \\n !! '; echo c; '`],
    ['what curl would take for a file', '@notes.txt'],
    ['what a terminal would act on', 'a\tb\r\n\u001b[201~\u0000'],
    ['a last line break', 'success\n'],
    ['nothing', ''],
    ['more than fits in an argument', '订'.repeat(50_000)],
  ])('sends %s, byte for byte', async (_, body) => {
    expect((await run({ body })).body.equals(Buffer.from(body))).toBe(true);
  });

  it('sends bytes that are not UTF-8', async () => {
    expect([...(await run({ bodyBase64: '/wC2qQ==' })).body]).toEqual([0xff, 0, 0xb6, 0xa9]);
  });

  it('keeps the method, the address and the headers', async () => {
    const headers = { 'X-Shop': `O'Neil $USER`, 'X-Empty': '', 'Content-Type': 'text/xml' };
    const request = await run({ method: 'PUT', headers, body: '<a/>' }, '/a/../b?ids[]=1&x={1,2}');
    expect(request).toMatchObject({ method: 'PUT', url: '/a/../b?ids[]=1&x={1,2}' });
    expect(request.headers).toMatchObject({
      'x-shop': `O'Neil $USER`,
      'x-empty': '',
      'content-type': 'text/xml',
      'webhook-id': 'cb_1',
      'webhook-timestamp': '1700000000',
      'callbackd-attempt': '2',
    });
  });

  it('puts a form in the body, or in the query of a GET', async () => {
    const form = { total: '10.10', item: ['a b', 'c&d'] };
    const posted = await run({ form });
    expect(posted.text).toBe('total=10.10&item=a+b&item=c%26d');
    expect(posted.headers['content-type']).toBe('application/x-www-form-urlencoded');
    expect(await run({ form, method: 'GET' }, '/notify?shop=1')).toMatchObject({
      url: `/notify?shop=1&${posted.text}`,
      text: '',
    });
  });
});
