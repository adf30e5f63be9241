// Turns each event on callback.health into a message for the merchant. Put your mailer in place of `send`.
import type { CallbackHealthEvent } from 'callbackd';
import { Kafka, logLevel } from 'kafkajs';

const kafka = new Kafka({
  brokers: (process.env.KAFKA_BROKERS ?? 'localhost:9092').split(','),
  logLevel: logLevel.WARN,
});
const consumer = kafka.consumer({ groupId: 'merchant-notices' });

/** An event may come twice. Keep these ids in your database, or give them to your mailer as its idempotency key. */
const sent = new Set<string>();

function messageFor(event: CallbackHealthEvent): string | undefined {
  const { type, host, failingSince, lastStatusCode, lastError, open } = event;
  const what = lastStatusCode === null ? lastError.replaceAll('_', ' ') : `HTTP ${lastStatusCode}`;
  const problem = `${host} has not acknowledged our notifications since ${new Date(failingSince).toUTCString()} (${what}).`;
  switch (type) {
    case 'destination.failing':
      return `${problem} We keep trying. Notifications waiting: ${open}.`;
    case 'endpoint.disabled':
      return `${problem} We have stopped trying. Mend it, then resume the endpoint. Notifications kept for you: ${open}.`;
    case 'destination.recovered':
      return `${host} acknowledges our notifications again.`;
    default:
      // A later version may add types.
      return undefined;
  }
}

function send(event: CallbackHealthEvent): void {
  const message = messageFor(event);
  // Events without an endpoint include those for your own services, if you call them under a merchant's name.
  if (!message || event.endpoint === null || sent.has(event.eventId)) return;
  console.log(`To ${event.tenant}: ${message}`);
  sent.add(event.eventId);
}

await consumer.subscribe({ topic: 'callback.health', fromBeginning: true });
await consumer.run({ eachMessage: async ({ message }) => send(JSON.parse(String(message.value))) });
