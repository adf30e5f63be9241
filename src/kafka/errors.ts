import { ConnectionError, hasCode } from './client/errors.js';

/** The topic does not accept this record even in a batch of its own, and will not until its settings are changed. */
export class RecordRefused extends Error {}

/** Kafka did not acknowledge some records in time. It may still have written them. */
export class KafkaOutage extends Error {}

/** For a topic that the user may not describe, Kafka reports an authorization failure whether or not it exists. */
export function isMissingTopic(error: unknown): boolean {
  return hasCode(error, 'UNKNOWN_TOPIC_OR_PARTITION', 'TOPIC_AUTHORIZATION_FAILED');
}

export function isUnauthorized(error: unknown): boolean {
  return hasCode(error, 'TOPIC_AUTHORIZATION_FAILED', 'GROUP_AUTHORIZATION_FAILED', 'CLUSTER_AUTHORIZATION_FAILED');
}

/** Says what went wrong and, where the error shows it, which setting to check. */
export function explain(error: unknown): string {
  if (error instanceof ConnectionError) return explainConnectionError(error);
  const { message } = error as Error;
  if (isUnauthorized(error)) return `${message}; grant the ACLs that \`callbackd topics\` prints`;
  if (hasCode(error, 'NOT_ENOUGH_REPLICAS', 'NOT_ENOUGH_REPLICAS_AFTER_APPEND')) {
    return `${message}; start the brokers that are down, or check the topic's min.insync.replicas`;
  }
  return message;
}

function explainConnectionError({ kind, message, broker }: ConnectionError): string {
  if (kind === 'authentication') return `${message}; check CALLBACKD_KAFKA_SASL_MECHANISM, _USERNAME and _PASSWORD`;
  if (kind === 'closed') {
    return 'the broker closed the connection; if it does so each time, check CALLBACKD_KAFKA_TLS and _SASL_MECHANISM';
  }
  const setting = /certificate|TLS|SSL/i.test(message) ? 'CALLBACKD_KAFKA_TLS and _TLS_CA' : 'CALLBACKD_KAFKA_BROKERS';
  return `${broker}: ${message}; check ${setting}`;
}
