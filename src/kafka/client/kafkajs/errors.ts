import { BrokerError, ConnectionError, ERROR_CODES } from '../errors.js';
import { requireInternal } from './internals.js';

interface KafkaJsError extends Error {
  /** The protocol's name for it, if a broker sent it. */
  type?: string;
  code?: string | number;
  broker?: string;
  errors?: unknown[];
}

const { createErrorFromCode } = requireInternal<{ createErrorFromCode: (code: number) => Error }>('protocol/error');

/** The error for a response's numeric error code. */
export function errorFromCode(code: number): Error {
  return translateError(createErrorFromCode(code));
}

/** Turns what kafkajs threw into callbackd's own error. */
export function translateError(error: unknown): Error {
  const root = rootCause(error);
  const { name, message, type, code, broker } = root;
  if (name === 'KafkaJSSASLAuthenticationError' || type?.includes('SASL')) {
    return new ConnectionError('authentication', message);
  }
  if (type !== undefined) return new BrokerError(ERROR_CODES.find((known) => known === type) ?? 'OTHER', message);
  if (name === 'KafkaJSConnectionClosedError') return new ConnectionError('closed', message, broker);
  if (name === 'KafkaJSConnectionError') {
    // Node's error has a code but no message when every address of a host has failed.
    return new ConnectionError('failed', message.replace(/^Connection error: /, '').trim() || String(code), broker);
  }
  return name.startsWith('KafkaJS') ? new Error(message) : root;
}

/** kafkajs wraps an error each time that it gives up retrying, and gathers the errors of several topics into one. */
function rootCause(error: unknown): KafkaJsError {
  const { cause, errors } = error as KafkaJsError;
  const inner = cause ?? errors?.[0];
  return inner instanceof Error ? rootCause(inner) : (error as KafkaJsError);
}
