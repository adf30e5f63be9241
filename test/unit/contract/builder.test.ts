import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { describe, expect, it } from 'vitest';
import { commandRecord, InvalidRecordError, requestRecord } from '../../../src/index.js';
import { read, request, url } from './reading.js';

describe('requestRecord', () => {
  it('writes what the service reads back', () => {
    const deliverAt = new Date(Date.now() + 60_000);
    const body = { order: 2n ** 64n, paid: new Date(0), note: undefined };
    const { key, value } = requestRecord({ id: 1001, tenant: 'shop', url, body, deliverAt, ladder: ['5s'] });
    expect(key).toBe('1001');
    expect(request(value)).toEqual({
      id: '1001',
      tenant: 'shop',
      url,
      deliverAt: deliverAt.getTime(),
      ladder: [5000],
      body: Buffer.from('{"order":18446744073709551616,"paid":"1970-01-01T00:00:00.000Z"}'),
    });
  });

  it.each([Buffer.from('b6a9b5a500ff', 'hex'), new Uint8Array([1, 2, 3]).subarray(1), Buffer.alloc(0)])(
    'preserves the bytes %j',
    (body) => expect(request(requestRecord({ url, body }).value).body).toEqual(Buffer.from(body)),
  );

  it('gives a random id to a request that has none', () => {
    const [first, second] = [requestRecord({ url }), requestRecord({ url, id: '' })];
    expect([first, second].map(({ value }) => request(value).id)).toEqual([first.key, second.key]);
    expect(first.key).not.toBe(second.key);
  });

  it.each([
    [{ delay: 5000 }, 'delay 5000 has no unit'],
    [{ dealy: '5s' }, 'dealy is not a known field; write delay'],
    [{ delaySeconds: 5 }, 'delaySeconds is not a known field; write delay'],
    [{ action: 'cancel' }, 'action is not a known field'],
    [{ deliverAt: new Date(NaN) }, 'deliverAt "Invalid Date" is not a time'],
    [{ deliverAt: new Date('9000-01-01') }, 'over the limit of 366 days'],
    [{ maxAttempts: NaN }, 'maxAttempts NaN'],
    [{ id: 2 ** 60 }, 'write it as a string'],
    [{ ladder: [], maxAttempts: 2 }, 'needs a step'],
    [{ body: Buffer.alloc(900_000) }, 'over the limit of 1 MiB'],
    [{ body: Buffer.from('a'), bodyBase64: 'YQ==' }, 'both given'],
    [{ body: new Map([['order', 1]]) }, "body can't be written as JSON"],
    [{ headers: new Map([['a', 'b']]) }, 'write a plain object'],
  ])('refuses what would be rejected or misread (%#)', (fields, message) => {
    const build = () => requestRecord({ url, ...fields });
    expect(build).toThrow(InvalidRecordError);
    expect(build).toThrow(message);
  });
});

describe('commandRecord', () => {
  it('has the key of its request', () => {
    expect(commandRecord({ action: 'cancel', id: 7 }).key).toBe(requestRecord({ id: '7', url }).key);
    expect(commandRecord({ action: 'retry', id: 'a~main' }).key).toBe(requestRecord({ id: 'a', endpoint: '*' }).key);
    const { key, value } = commandRecord({ action: 'reschedule', id: 'a', delay: '1m', orderingKey: 'order-1' });
    expect(key).toBe(requestRecord({ id: 'a', url, orderingKey: 'order-1' }).key);
    expect(read(value).command).toEqual({ action: 'reschedule', id: 'a', tenant: 'default', delay: 60_000 });
  });

  it.each([{ id: 'a' }, { action: 'cancel' }, { action: 'reschedule', id: 'a' }, { action: 'retry', id: 'a', url }])(
    'refuses %j',
    (command) => expect(() => commandRecord(command)).toThrow(InvalidRecordError),
  );
});

it("the package's entry point loads none of the server's code", () => {
  const src = fileURLToPath(new URL('../../../src', import.meta.url));
  const files = new Set([join(src, 'index.ts')]);
  const packages = new Set<string>();
  for (const file of files) {
    for (const { fileName } of ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles) {
      if (fileName.startsWith('.')) files.add(join(dirname(file), fileName.replace(/js$/, 'ts')));
      else packages.add(fileName);
    }
  }
  expect([...new Set([...files].map((file) => relative(src, file).split('/')[0]))]).toEqual([
    'index.ts',
    'contract',
    'domain',
  ]);
  expect([...packages].sort()).toEqual(['fastest-levenshtein', 'node:crypto', 'zod']);
});
