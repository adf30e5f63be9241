import { type FactoryProvider, Global, Inject, Injectable, Module, type OnModuleInit } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import type { Store } from '../../domain/ports.js';
import { prepareKeyRotation } from '../../mongo/callbacks/key-rotation.js';
import { MongoOpenCallbacks } from '../../mongo/callbacks/open-callbacks.js';
import { sealing } from '../../mongo/callbacks/sealing.js';
import { CallbackStore } from '../../mongo/callbacks/store.js';
import { ActivityStore } from '../../mongo/collections/activity.js';
import { AuditStore } from '../../mongo/access/audit.js';
import { MongoBacklogs } from '../../mongo/collections/backlogs.js';
import { MongoHealth } from '../../mongo/collections/destination-health.js';
import { ErasureStore } from '../../mongo/collections/erasures.js';
import { KeyStore } from '../../mongo/access/keys.js';
import { MongoLanes } from '../../mongo/collections/lanes.js';
import { PauseStore } from '../../mongo/collections/pause.js';
import { PortalSessionStore } from '../../mongo/access/portal-sessions.js';
import { PortalUsageStore } from '../../mongo/access/portal-usage.js';
import { MongoRates } from '../../mongo/collections/rates.js';
import { RejectionStore } from '../../mongo/collections/rejections.js';
import { ReplayStore } from '../../mongo/replays/store.js';
import { SessionStore } from '../../mongo/access/sessions.js';
import { MongoUptime } from '../../mongo/collections/uptime.js';
import { MongoWatermarks } from '../../mongo/collections/watermarks.js';
import { WorkerStore } from '../../mongo/collections/workers.js';
import { Mongo } from '../../mongo/mongo.js';
import { prepareSearch } from '../../mongo/search/indexes.js';
import { TenantStore } from '../../mongo/tenants/store.js';
import { Health } from '../../telemetry/health.js';
import { Vault } from '../../tenants/vault.js';
import { HEALTH_LIMITS, INSTANCE_ID, RETENTION_MS, SETTINGS } from './config.module.js';
import { Lifecycle } from './lifecycle.module.js';
import { provideClass, provideValue, token } from './providers.js';
import { LOGGER } from './telemetry.module.js';
import { SearchLimit } from './search-limit.js';

/** Stores callbacks, with their credentials encrypted. */
export const CALLBACK_STORE = token<Store>('CallbackStore');

interface IndexedStore {
  /** Creates the store's indexes. It is called at each start. */
  prepare(): Promise<void>;
}

const INDEXED_STORES: FactoryProvider<IndexedStore>[] = [
  provideClass(ActivityStore, [Mongo]),
  provideClass(AuditStore, [Mongo, SETTINGS]),
  provideClass(ErasureStore, [Mongo, SETTINGS]),
  provideClass(MongoBacklogs, [Mongo]),
  provideClass(MongoLanes, [Mongo]),
  provideClass(MongoHealth, [Mongo, HEALTH_LIMITS]),
  provideClass(MongoOpenCallbacks, [Mongo]),
  provideClass(MongoWatermarks, [Mongo, INSTANCE_ID]),
  provideClass(PortalSessionStore, [Mongo]),
  provideClass(RejectionStore, [Mongo, RETENTION_MS]),
  provideClass(ReplayStore, [Mongo, Vault]),
  provideClass(SessionStore, [Mongo]),
  provideClass(WorkerStore, [Mongo]),
];

const providers = [
  provideValue(Mongo, [SETTINGS, LOGGER], (settings, logger) => new Mongo(settings.mongodbUrl, logger)),
  provideValue(CALLBACK_STORE, [Mongo, RETENTION_MS, Vault], (mongo, retentionMs, vault) =>
    sealing(new CallbackStore(mongo, retentionMs), vault),
  ),
  provideClass(KeyStore, [Mongo]),
  provideClass(MongoRates, [Mongo]),
  provideClass(MongoUptime, [Mongo]),
  provideClass(PauseStore, [Mongo]),
  provideClass(SearchLimit, []),
  provideClass(PortalUsageStore, [Mongo]),
  provideClass(TenantStore, [Mongo]),
  ...INDEXED_STORES,
];

/** Prepares MongoDB at the start, reports on it in `/readyz`, and closes it at the end. */
@Injectable()
export class MongoLifecycle implements OnModuleInit {
  private readonly loaders: (() => Promise<void>)[] = [];
  private isPrepared = false;

  constructor(
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(ModuleRef) private readonly moduleRef: ModuleRef,
    @Inject(Lifecycle) private readonly lifecycle: Lifecycle,
    @Inject(Health) private readonly health: Health,
  ) {}

  onModuleInit(): void {
    const { health, lifecycle, mongo } = this;
    lifecycle.onStart('connections', () => this.prepare());
    lifecycle.onStop('connections', () => mongo.close());
    health.readyWhen('MongoDB', async () => {
      await mongo.ping();
      return mongo.problem() ?? (this.isPrepared ? undefined : 'making indexes and loading tenants');
    });
  }

  /**
   * Fills a cache once the indexes exist, and keeps the process from being ready until then. A later phase of the start
   * would not do for this, as it also waits for Kafka.
   */
  loadAtStart(load: () => Promise<void>): void {
    this.loaders.push(load);
  }

  private async prepare(): Promise<void> {
    const { mongo } = this;
    const stores = INDEXED_STORES.map(({ provide }) => this.moduleRef.get<IndexedStore>(provide));
    await mongo.retrying(() =>
      Promise.all([prepareSearch(mongo), prepareKeyRotation(mongo), ...stores.map((store) => store.prepare())]),
    );
    await Promise.all(this.loaders.map((load) => load()));
    this.isPrepared = true;
  }
}

/** Provides the connection to MongoDB, and a store for each collection. */
@Global()
@Module({ providers: [...providers, MongoLifecycle], exports: [...providers, MongoLifecycle] })
export class MongoModule {}
