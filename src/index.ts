// This is what a producer imports. It loads only the pure code in contract/ and domain/, and starts nothing.
export {
  type CallbackCommand,
  type CallbackRequest,
  commandRecord,
  InvalidRecordError,
  type KafkaRecord,
  requestRecord,
} from './contract/builder.js';
export type { Outcome as CallbackOutcome } from './domain/callback/outcome.js';
export type { HealthEvent as CallbackHealthEvent } from './domain/destination/health-event.js';
