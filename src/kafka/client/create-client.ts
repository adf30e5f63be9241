import type { Settings } from '../../config/settings.js';
import type { KafkaClient } from './client.js';
import { KafkaJsClient } from './kafkajs/adapter.js';

/** The only place that chooses the library. The client that it returns has not connected yet. */
export function createClient(settings: Settings): KafkaClient {
  return new KafkaJsClient(settings);
}
