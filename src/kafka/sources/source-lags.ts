import type { Source } from '../../contract/sources/source.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import type { Cluster } from '../cluster.js';
import { explain, isMissingTopic } from '../errors.js';
import { readLag } from '../offsets.js';
import type { ReconnectingClient } from '../reconnecting-client.js';
import { sourceGroup } from '../topic-plan.js';
import { unreadableTopic } from './unreadable-topic.js';

/** Shorter than a scrape waits, so that one source that hangs does not take the others' figures with it. */
const TIMEOUT_MS = 1500;

type Named = Pick<Source, 'name' | 'topic'>;

/** It has either a lag or the reason why that can't be read. */
export interface SourceLag extends Named {
  lag?: number;
  problem?: string;
}

/** Reads the sources' lags from the brokers, so this process need not consume them. */
export class SourceLags {
  /** One for each topic, because a client that has asked for a missing topic fails its other calls too. */
  private readonly clients = new Map<string, ReconnectingClient>();

  constructor(private readonly cluster: Cluster) {}

  /** Never rejects. */
  read(sources: Named[]): Promise<SourceLag[]> {
    return Promise.all(sources.map(async ({ name, topic }) => ({ name, topic, ...(await this.readOne(name, topic)) })));
  }

  private async readOne(name: string, topic: string): Promise<Pick<SourceLag, 'lag' | 'problem'>> {
    const { cluster, clients } = this;
    const group = { name: sourceGroup(cluster.settings, name), topics: [topic] };
    if (!clients.has(topic)) clients.set(topic, cluster.newClient());
    try {
      const reading = clients.get(topic)!.use((client) => readLag(client, [group], { uncommitted: 'ignored' }));
      return { lag: (await withTimeout(TIMEOUT_MS, reading)).get(topic) };
    } catch (error) {
      return { problem: isMissingTopic(error) ? unreadableTopic(topic, error) : explain(error) };
    }
  }
}
