// Tells a merchant that an order was paid. Usage: produce.ts URL
import { requestRecord } from 'callbackd';
import { Kafka, Partitioners } from 'kafkajs';

const [url] = process.argv.slice(2);
const kafka = new Kafka({ brokers: (process.env.KAFKA_BROKERS ?? 'localhost:9092').split(',') });
const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });

// This throws, with the field's name, for a request that the service would reject later.
const record = requestRecord({
  // The id comes from the payment, so that the callback is sent once even if the record is produced twice.
  id: 'pay-2001',
  tenant: 'shop-42',
  reference: 'order-2001',
  type: 'payment.succeeded',
  url,
  body: { order: 2001, amount: '10.10' },
});

await producer.connect();
await producer.send({ topic: 'callback.requested', messages: [record] });
await producer.disconnect();
console.log(`Produced ${record.key}`);
