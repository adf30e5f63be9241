import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SchemaRegistry, SchemaType } from '@kafkajs/confluent-schema-registry';
import { expect, it, onTestFinished } from 'vitest';
import { startReceiver } from '../../../support/receiver.js';
import { servers } from '../../../support/servers.js';
import { startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';

const LATER_POLICY = 'policies:\n  later:\n    ladder: [1s]\n';

it('a rejected record is rejected again after a rewind, although what it lacked exists by then', async () => {
  const [service, receiver] = await Promise.all([startService({ config: LATER_POLICY }), startReceiver()]);
  onTestFinished(() => service.close().finally(() => receiver.close()));
  const setPolicies = (text: string) => writeFile(join(service.folder, 'callbackd.yaml'), text);
  const request = (id: string, fields = {}) => ({ id, url: receiver.url('/notify'), body: id, ...fields });
  const rejections = () => service.outcomes.filter(({ status }) => status === 'rejected');

  const registry = new SchemaRegistry({ host: servers.registryUrl });
  const fields = ['id', 'url', 'body'].map((name) => ({ name, type: 'string' }));
  const schema = JSON.stringify({ type: 'record', name: 'Paid', namespace: service.prefix, fields });
  const { id: schemaId } = await registry.register({ type: SchemaType.AVRO, schema }, { subject: service.prefix });
  await service.api.put('/v1/tenants/fan/endpoints/main', { url: receiver.url('/notify'), policy: 'later' });
  await setPolicies('policies: {}\n');
  await service.restart();

  // All records go to one partition, so that the rewind can start just after the first of the two conflicting requests.
  const produce = (...records: object[]) =>
    service.topics.send(
      'requested',
      records.map((it) => ({ partition: 0, value: Buffer.isBuffer(it) ? it : JSON.stringify(it) })),
    );
  await produce(
    request('swept', { delay: '1h' }),
    request('policy', { policy: 'later' }),
    { id: 'endpoint', tenant: 'shop', endpoint: 'main', body: 'endpoint' },
    { id: 'fan-out', tenant: 'fan', endpoint: '*', body: 'fan-out' },
    { action: 'retry', id: 'retried' },
    request('retried'),
    request('swept', { body: 'in conflict' }),
    await registry.encode(schemaId, request('avro')),
  );
  await until(() => rejections().length === 6);
  await service.outcome({ id: 'retried', status: 'delivered' });
  const first = rejections();
  const reasons = [
    'conflict',
    'undecodable',
    'unknown_callback',
    'unknown_endpoint',
    'unknown_policy',
    'unknown_policy',
  ];
  expect(first.map(({ reason }) => String(reason)).sort()).toEqual(reasons);

  await service.api.put('/v1/tenants/shop/endpoints/main', { url: receiver.url('/notify') });
  await service.stop();
  await setPolicies(LATER_POLICY);
  service.env.CALLBACKD_SCHEMA_REGISTRY_URL = servers.registryUrl;
  const topic = `${service.prefix}.requested`;
  await service.db.collection('requests').deleteOne({ 'accepted.request.id': 'swept' });
  await service.topics.admin.setOffsets({ groupId: topic, topic, partitions: [{ partition: 0, offset: '1' }] });
  await service.start();

  await until(() => rejections().length === 12 || receiver.requests.length === 7);
  expect(receiver.requests.map(({ text }) => text)).toEqual(['retried']);
  expect(rejections().slice(6)).toEqual(expect.arrayContaining(first));

  await service.produce(request('policy', { policy: 'later' }));
  await service.outcome({ id: 'policy', status: 'delivered' });
});
