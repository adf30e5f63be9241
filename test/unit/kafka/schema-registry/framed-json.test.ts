import { afterAll, describe, expect, it } from 'vitest';
import { framedJson } from '../../../../src/kafka/schema-registry/framed-json.js';
import { Registry } from '../../../../src/kafka/schema-registry/registry.js';
import { startReceiver } from '../../../support/receiver.js';

const schema = JSON.stringify({ type: 'record', name: 'Paid', fields: [{ name: 'order', type: 'long' }] });
const server = await startReceiver();
server.url('/schemas/ids/7', { headers: { 'content-type': 'application/json' }, body: JSON.stringify({ schema }) });
afterAll(() => server.close());
const registry = new Registry(server.origin);

const prefix = Buffer.of(0, 0, 0, 0, 7);
const payload = Buffer.from('8280808080808020', 'hex');

describe('a value of any schema', () => {
  it('becomes JSON with every digit, whether its id is in its prefix or in a header', async () => {
    const read = { json: '{"order":9007199254740993}' };
    expect(await framedJson(registry, Buffer.concat([prefix, payload]), [])).toEqual(read);
    expect(await framedJson(registry, payload, [['__value_schema_id', prefix]])).toEqual(read);
  });

  it('is left alone if it names no schema', () => {
    expect(framedJson(registry, Buffer.from('{"order":1}'), [])).toBeUndefined();
  });

  it('is undecodable if it does not fit its schema, or no registry is set', async () => {
    expect(await framedJson(registry, prefix, [])).toEqual({ undecodable: expect.stringContaining('ends too soon') });
    expect(await framedJson(undefined, prefix, [])).toEqual({ undecodable: expect.stringContaining('is not set') });
  });
});
