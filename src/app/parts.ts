import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import type { Policies } from '../domain/policy/policy.js';
import type { Store } from '../domain/ports.js';
import { loadPolicies } from '../config/policies.js';
import type { Settings } from '../config/settings.js';
import { Cluster } from '../kafka/cluster.js';
import { KafkaPublisher } from '../kafka/publisher.js';
import { ActivityStore } from '../mongo/collections/activity.js';
import { MongoBacklogs } from '../mongo/collections/backlogs.js';
import { CallbackStore } from '../mongo/callbacks/store.js';
import { MongoHealth } from '../mongo/collections/destination-health.js';
import { prepareKeyRotation } from '../mongo/callbacks/key-rotation.js';
import { Mongo } from '../mongo/mongo.js';
import { MongoOpenCallbacks } from '../mongo/callbacks/open-callbacks.js';
import { RejectionStore } from '../mongo/collections/rejections.js';
import { ReplayStore } from '../mongo/collections/replays.js';
import { sealing } from '../mongo/callbacks/sealing.js';
import { prepareSearch } from '../mongo/search/callbacks.js';
import { TenantStore } from '../mongo/tenants/store.js';
import { MongoWatermarks } from '../mongo/collections/watermarks.js';
import { WorkerStore } from '../mongo/collections/workers.js';
import { Health } from '../telemetry/health.js';
import { createLogger } from '../telemetry/logger.js';
import { Telemetry } from '../telemetry/telemetry.js';
import { TenantDirectory } from '../tenants/directory.js';
import { Vault } from '../tenants/vault.js';

/** What every role has. Making it connects to nothing. */
export class Parts {
  /** Tells this instance's reports from the others'. */
  readonly name = randomUUID();
  readonly policies: Policies;
  readonly logger: Logger;
  readonly telemetry: Telemetry;
  readonly health = new Health();
  readonly cluster: Cluster;
  readonly log: KafkaPublisher;
  readonly mongo: Mongo;
  readonly vault: Vault;
  readonly store: Store;
  readonly openCallbacks: MongoOpenCallbacks;
  readonly backlogs: MongoBacklogs;
  readonly destinationHealth: MongoHealth;
  readonly watermarks: MongoWatermarks;
  readonly rejections: RejectionStore;
  readonly workers: WorkerStore;
  readonly activity: ActivityStore;
  readonly replays: ReplayStore;
  readonly tenants: TenantStore;
  readonly directory: TenantDirectory;
  private prepared = false;

  constructor(readonly settings: Settings) {
    this.policies = loadPolicies(settings.config);
    this.logger = createLogger(settings);
    this.telemetry = new Telemetry(settings, this.logger);
    this.cluster = new Cluster(settings, this.logger);
    this.log = new KafkaPublisher(this.cluster);
    this.mongo = new Mongo(settings.mongodbUrl, this.logger);
    this.vault = new Vault(settings.encryptionKey);
    this.store = sealing(new CallbackStore(this.mongo, settings.retention), this.vault);
    this.openCallbacks = new MongoOpenCallbacks(this.mongo);
    this.backlogs = new MongoBacklogs(this.mongo);
    this.destinationHealth = new MongoHealth(this.mongo, settings.retention);
    this.watermarks = new MongoWatermarks(this.mongo, this.name);
    this.rejections = new RejectionStore(this.mongo, settings.retention);
    this.workers = new WorkerStore(this.mongo);
    this.activity = new ActivityStore(this.mongo);
    this.replays = new ReplayStore(this.mongo, this.vault);
    this.tenants = new TenantStore(this.mongo);
    this.directory = new TenantDirectory(this.mongo, settings, this.logger);

    this.telemetry.watch({ lag: () => this.cluster.lag() });
    this.health.readyWhen('MongoDB', async () => {
      await this.mongo.ping();
      return this.mongo.problem() ?? (this.prepared ? undefined : 'making indexes and loading tenants');
    });
  }

  /** Waits for as long as a store is away, and logs why. Rejects only after `close`. */
  async connect(): Promise<void> {
    await Promise.all([this.cluster.start(), this.prepareMongo()]);
  }

  async close(): Promise<void> {
    this.directory.close();
    await Promise.all([this.cluster.close(), this.mongo.close()]);
  }

  private async prepareMongo(): Promise<void> {
    const { openCallbacks, backlogs, destinationHealth, watermarks, rejections, workers, activity, replays, mongo } =
      this;
    const stores = [openCallbacks, backlogs, destinationHealth, watermarks, rejections, workers, activity, replays];
    await mongo.retrying(() =>
      Promise.all([prepareSearch(mongo), prepareKeyRotation(mongo), ...stores.map((store) => store.prepare())]),
    );
    await this.directory.start();
    this.prepared = true;
  }
}
