import { Inject, Injectable } from '@nestjs/common';
import { Cluster } from '../../kafka/cluster.js';
import { explain } from '../../kafka/errors.js';
import { Mongo } from '../../mongo/mongo.js';
import type { StoresView } from './overview.schemas.js';
import { SharedProbe } from './shared-probe.js';

/**
 * Asks MongoDB and Kafka whether they answer, and replies within seconds whatever they do. The clients' own time-outs
 * are too long for that: a server that hangs is noticed only after half a minute.
 */
@Injectable()
export class StoresService {
  private readonly mongodb: SharedProbe;
  private readonly kafka: SharedProbe;

  constructor(@Inject(Mongo) mongo: Mongo, @Inject(Cluster) cluster: Cluster) {
    this.mongodb = new SharedProbe(() => mongo.ping().then(() => mongo.problem(), String));
    this.kafka = new SharedProbe(() => cluster.lag().then(() => cluster.problem(), explain));
  }

  async problems(): Promise<StoresView> {
    const [mongodb = null, kafka = null] = await Promise.all([this.mongodb.problem(), this.kafka.problem()]);
    return { mongodb, kafka };
  }
}
