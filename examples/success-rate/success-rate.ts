// Keeps each merchant's success rate from callback.outcome, and prints it as it changes.
import { randomUUID } from 'node:crypto';
import type { CallbackOutcome } from 'callbackd';
import { Kafka, logLevel } from 'kafkajs';

const kafka = new Kafka({
  brokers: (process.env.KAFKA_BROKERS ?? 'localhost:9092').split(','),
  logLevel: logLevel.WARN,
});
// The counts are in memory, so each run is a new group that reads from the beginning.
const consumer = kafka.consumer({ groupId: `success-rate-${randomUUID()}` });

/** For each tenant, the outcome of each callback's latest round. */
const tenants = new Map<string | null, Map<string | null, CallbackOutcome>>();

function count(outcome: CallbackOutcome): void {
  // The other statuses say nothing about the merchant.
  if (!['delivered', 'failed', 'expired'].includes(outcome.status)) return;
  const callbacks = tenants.get(outcome.tenant) ?? new Map<string | null, CallbackOutcome>();
  // An outcome may come twice, or after that of a later round.
  if (outcome.round <= (callbacks.get(outcome.id)?.round ?? 0)) return;
  tenants.set(outcome.tenant, callbacks.set(outcome.id, outcome));

  const delivered = [...callbacks.values()].filter(({ status }) => status === 'delivered').length;
  const percent = ((100 * delivered) / callbacks.size).toFixed(1);
  console.log(`${outcome.tenant}: ${percent}% (${delivered} of ${callbacks.size})`);
}

await consumer.subscribe({ topic: 'callback.outcome', fromBeginning: true });
await consumer.run({ eachMessage: async ({ message }) => count(JSON.parse(String(message.value))) });
