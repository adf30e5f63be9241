import { expect, it } from 'vitest';
import { classifyInput, classifyJson } from '../../../src/contract/classify.js';
import { readJson } from '../../../src/contract/read.js';

const url = 'https://shop.example/';

it.each([
  [{ url }, { tenant: 'default' }],
  [{ url, tenant: '', action: null }, { tenant: 'default' }],
  [{ body: { tenant: 'inner', action: 'cancel' }, url, Tenant: 'shop' }, { tenant: 'shop' }],
  [
    { ACTION: 'Cancel', tenant: 'shop', ID: 'pay-1~mail' },
    { tenant: 'shop', commandFor: 'pay-1~mail' },
  ],
])('the fast classification of %j agrees with the full read', (record, classification) => {
  const value = Buffer.from(JSON.stringify(record));
  expect(classifyJson(value)).toEqual(classification);
  expect(classifyInput(readJson(value, { defaultId: () => 'id' }))).toEqual(classification);
});

it.each([
  ['a tenant that is a number', '{"url": "https://shop.example/", "tenant": 10.10}', { tenant: '10.10' }],
  [
    'an id that is a number',
    '{"action": "cancel", "id": 9007199254740993}',
    { tenant: 'default', commandFor: '9007199254740993' },
  ],
  [
    "Kafka Connect's envelope",
    '{"schema": {}, "payload": {"action": "cancel", "id": "a", "tenant": "t"}}',
    { tenant: 't', commandFor: 'a' },
  ],
  ['JSON in a string', JSON.stringify(JSON.stringify({ url, tenant: 't' })), { tenant: 't' }],
  ['a byte-order mark', `\ufeff${JSON.stringify({ url, tenant: 't' })}`, { tenant: 't' }],
])('the fast classification leaves %s to the full read', (_, text, classification) => {
  expect(classifyJson(Buffer.from(text))).toBeUndefined();
  expect(classifyInput(readJson(Buffer.from(text), { defaultId: () => 'id' }))).toEqual(classification);
});
