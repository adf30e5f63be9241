// Closes an order after 30 minutes unless it is paid. The service sends itself a delayed callback, which a payment
// cancels.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { commandRecord, type KafkaRecord, requestRecord } from 'callbackd';
import { Kafka, Partitioners } from 'kafkajs';

const PAY_WITHIN = process.env.PAY_WITHIN ?? '30m';

const kafka = new Kafka({ brokers: (process.env.KAFKA_BROKERS ?? 'localhost:9092').split(',') });
const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
const produce = (record: KafkaRecord) => producer.send({ topic: 'callback.requested', messages: [record] });
const orders = new Map<string, 'open' | 'paid' | 'closed'>();

function set(order: string, status: 'open' | 'paid' | 'closed'): void {
  orders.set(order, status);
  console.log(`${order} is ${status}`);
}

const server = createServer((request, response) => {
  const order = request.url?.replace('/close/', '') ?? '';
  // A cancel can lose the race with the deadline, so the order's own state decides.
  if (orders.get(order) === 'open') set(order, 'closed');
  response.end();
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

async function place(order: string): Promise<void> {
  set(order, 'open');
  const url = `${origin}/close/${order}`;
  await produce(requestRecord({ id: `close-${order}`, tenant: 'orders', reference: order, url, delay: PAY_WITHIN }));
}

async function pay(order: string): Promise<void> {
  set(order, 'paid');
  await produce(commandRecord({ action: 'cancel', id: `close-${order}`, tenant: 'orders' }));
}

const [paid, unpaid] = [`order-${Date.now()}-a`, `order-${Date.now()}-b`];
await producer.connect();
await place(paid);
await place(unpaid);
await pay(paid);
await producer.disconnect();
