interface KafkaError extends Error {
  /** The protocol's name for it. */
  type?: string;
  code?: string | number;
  broker?: string;
  errors?: unknown[];
}

/** The topic does not take this record even on its own, and will not until someone changes its settings. */
export class RecordRefused extends Error {}

/** Kafka has not taken some records in time. It may later. */
export class KafkaOutage extends Error {}

/** Kafka shows a topic that may not be described as forbidden, whether or not it exists. */
export function isMissingTopic(error: unknown): boolean {
  return ['UNKNOWN_TOPIC_OR_PARTITION', 'TOPIC_AUTHORIZATION_FAILED'].includes(typeOf(error) ?? '');
}

/** kafkajs wraps an error each time it gives up on it. */
function rootOf(error: unknown): KafkaError {
  const { cause, errors } = error as KafkaError;
  const inner = cause ?? errors?.[0];
  return inner instanceof Error ? rootOf(inner) : (error as KafkaError);
}

/** Such as `TOPIC_AUTHORIZATION_FAILED`. */
export function typeOf(error: unknown): string | undefined {
  return rootOf(error).type;
}

/** What went wrong and, where the error shows it, which setting to look at. */
export function explain(error: unknown): string {
  const { name, message, type, code, broker } = rootOf(error);
  if (name === 'KafkaJSSASLAuthenticationError' || type?.includes('SASL')) {
    return `${message}; check CALLBACKD_KAFKA_SASL_MECHANISM, _USERNAME and _PASSWORD`;
  }
  if (type?.endsWith('AUTHORIZATION_FAILED')) return `${message}; grant the ACLs that \`callbackd topics\` prints`;
  if (type?.startsWith('NOT_ENOUGH_REPLICAS')) {
    return `${message}; start the brokers that are down, or check the topic's min.insync.replicas`;
  }
  if (name === 'KafkaJSConnectionClosedError') {
    return 'the broker closed the connection; if it does so each time, check CALLBACKD_KAFKA_TLS and _SASL_MECHANISM';
  }
  if (name !== 'KafkaJSConnectionError') return message;
  const what = message.replace(/^Connection error: /, '').trim() || code;
  const setting = /certificate|TLS|SSL/i.test(message) ? 'CALLBACKD_KAFKA_TLS and _TLS_CA' : 'CALLBACKD_KAFKA_BROKERS';
  return `${broker}: ${what}; check ${setting}`;
}
