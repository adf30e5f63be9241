import type { Settings } from '../config/settings.js';
import { Cluster } from '../kafka/cluster.js';
import { KafkaPublisher, type Submission } from '../kafka/publisher.js';
import { REQUESTED } from '../kafka/topic-plan.js';
import { createLogger } from '../telemetry/logger.js';

export interface Producer {
  send(records: Submission[]): Promise<void>;
  close(): Promise<void>;
}

/** Plays a domain service: it writes to `requested` over a connection of its own. */
export function domainProducer(settings: Settings): Producer {
  const cluster = new Cluster(settings, createLogger({ logLevel: 'silent' }));
  const log = new KafkaPublisher(cluster);
  return { send: (records) => log.submit(REQUESTED, records), close: () => cluster.close() };
}
