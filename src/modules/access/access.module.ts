import { Global, Inject, Module, type OnModuleInit } from '@nestjs/common';
import { KeyStore } from '../../mongo/access/keys.js';
import { Mongo } from '../../mongo/mongo.js';
import { systemClock } from '../../runtime/clock.js';
import { AuditService } from '../audit/audit.service.js';
import { SETTINGS } from '../infrastructure/config.module.js';
import { Lifecycle } from '../infrastructure/lifecycle.module.js';
import { MongoLifecycle } from '../infrastructure/mongo.module.js';
import { provideClass, provideValue } from '../infrastructure/providers.js';
import { Authenticator } from './authenticator.js';
import { Cookies } from './cookies.js';
import { Credentials } from './credentials.js';
import { EnvironmentKeys } from './environment-keys.js';
import { IdentityProvider } from './identity-provider.js';
import { KeyCache } from './key-cache.js';
import { AUTHENTICATOR } from './key.guard.js';
import { KeysController } from './keys.controller.js';
import { KeysService } from './keys.service.js';
import { SessionsController } from './sessions.controller.js';
import { SessionsService } from './sessions.service.js';
import { SignOnController } from './sign-on.controller.js';
import { SignOnService } from './sign-on.service.js';

/** Who staff are: API keys, the console's sessions, and single sign-on. It is global so that `KeyGuard` can ask it. */
@Global()
@Module({
  controllers: [KeysController, SessionsController, SignOnController],
  providers: [
    { provide: AUTHENTICATOR, useClass: Authenticator },
    Cookies,
    Credentials,
    SessionsService,
    SignOnService,
    provideClass(EnvironmentKeys, [SETTINGS]),
    provideClass(IdentityProvider, [SETTINGS]),
    provideClass(KeysService, [KeyStore, AuditService, KeyCache]),
    provideValue(KeyCache, [KeyStore], (store) => new KeyCache(store, systemClock)),
  ],
  exports: [AUTHENTICATOR],
})
export class AccessModule implements OnModuleInit {
  private stopPolling: (() => void) | undefined;

  constructor(
    @Inject(KeyCache) private readonly keys: KeyCache,
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(MongoLifecycle) private readonly mongoLifecycle: MongoLifecycle,
    @Inject(Lifecycle) private readonly lifecycle: Lifecycle,
  ) {}

  onModuleInit(): void {
    this.mongoLifecycle.loadAtStart(async () => {
      await this.mongo.retrying(() => this.keys.read());
      if (!this.lifecycle.isStopping) this.stopPolling = this.keys.poll();
    });
    this.lifecycle.onStop('directory', () => this.stopPolling?.());
  }
}
