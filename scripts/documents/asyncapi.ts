import { readFileSync } from 'node:fs';
import { OUTCOME_AVRO, REQUEST_AVRO } from '../../src/contract/avro-schemas.js';
import { REJECTION_REASONS } from '../../src/domain/callback/input.js';
import { HEALTH, OUTCOME, REJECTED, REQUESTED, topicPlan } from '../../src/kafka/topic-plan.js';
import { JSON_SCHEMAS } from './json-schemas.js';

const text = (description: string) => ({ type: 'string', description });
const keyed = (description: string) => ({ kafka: { key: text(description) } });
const headers = (properties: object, required?: string[]) => ({ type: 'object', properties, required });
const traceparent = text('A W3C trace context, which the attempts and the outcome continue');

const json = (schema: object) => ({
  contentType: 'application/json',
  payload: { schemaFormat: 'application/schema+json;version=draft-07', schema },
});
const inWireFormat = (schemaFormat: string, schema: unknown) => ({
  description: 'In the Confluent wire format. Needs a schema registry',
  contentType: 'application/octet-stream',
  payload: { schemaFormat, schema },
});
const avro = (schema: object) => inWireFormat('application/vnd.apache.avro+json;version=1.9.0', schema);
const requestProto = readFileSync(new URL('../../schemas/request.proto', import.meta.url), 'utf8');

const inbound = {
  headers: headers({ id: text('The id of a request that has none in its value'), traceparent }),
  bindings: keyed('Any, or none. A command needs that of its request, and a lane one for all its requests'),
};
const outbound = {
  headers: headers({ traceparent }),
  bindings: keyed("The callback's webhookId; a rejection's eventId"),
};

const MESSAGES = {
  [REQUESTED]: {
    request: { ...json(JSON_SCHEMAS.request), ...inbound },
    command: { ...json(JSON_SCHEMAS.command), ...inbound },
    requestOrCommandInAvro: { ...avro(REQUEST_AVRO), ...inbound },
    requestOrCommandInProtobuf: {
      ...inWireFormat('application/vnd.google.protobuf;version=3', requestProto),
      ...inbound,
    },
  },
  [OUTCOME]: {
    outcome: { ...json(JSON_SCHEMAS.outcome), ...outbound },
    outcomeInAvro: { ...avro(OUTCOME_AVRO), ...outbound },
  },
  [HEALTH]: { healthEvent: { ...json(JSON_SCHEMAS.health), bindings: keyed('The tenant') } },
  [REJECTED]: {
    rejectedRecord: {
      description: "The record's own key, bytes and headers",
      contentType: 'application/octet-stream',
      headers: headers(
        {
          'callbackd-reason': { ...text("The outcome's reason"), enum: [...REJECTION_REASONS] },
          'callbackd-error': text('What is wrong, in words'),
          'callbackd-truncated': text('Present if the record was too large to copy whole'),
        },
        ['callbackd-reason', 'callbackd-error'],
      ),
    },
  },
};

/** Describes the topics that other programs write and read. The tiers and the internal topic are left out. */
export function asyncApi() {
  const { topics } = topicPlan({ topicPrefix: '{prefix}', createTopics: true, partitions: 1 });
  const channels = Object.entries(MESSAGES).map(([name, messages]) => {
    const address = `{prefix}.${name}`;
    const parameters = { prefix: { default: 'callback', description: 'CALLBACKD_TOPIC_PREFIX' } };
    const description = `Holds ${topics.find((topic) => topic.name === address)!.holds}`;
    return [name, { address, description, parameters, messages }];
  });
  const operation = (action: string, name: string) => ({ action, channel: { $ref: `#/channels/${name}` } });
  return {
    asyncapi: '3.0.0',
    info: {
      title: 'callbackd',
      version: '1',
      description: 'Delivers Kafka records as HTTP callbacks, and retries until the receiver acknowledges.',
      license: { name: 'MIT' },
    },
    servers: { kafka: { host: 'localhost:9092', protocol: 'kafka' } },
    channels: Object.fromEntries(channels),
    operations: {
      readRequests: operation('receive', REQUESTED),
      publishOutcomes: operation('send', OUTCOME),
      publishHealthEvents: operation('send', HEALTH),
      publishRejectedRecords: operation('send', REJECTED),
    },
  };
}
