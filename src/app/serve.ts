import type { Logger } from 'pino';
import { basePathOf } from '../config/base-path.js';
import { SettingsError } from '../config/settings-error.js';
import type { Settings } from '../config/settings.js';
import { Lifecycle } from '../modules/infrastructure/lifecycle.module.js';
import { LOGGER } from '../modules/infrastructure/telemetry.module.js';
import { AppModule } from './app.module.js';
import { createHttpApp } from './http-app.js';
import type { Role } from './roles.js';

export interface Service {
  url: string;
  /** Finishes the attempts in flight, commits, and closes every connection. `Lifecycle` has the order. */
  close(): Promise<void>;
}

/** Resolves once HTTP is served. The rest of the start follows, and `/readyz` passes when it is done. */
export async function serve(settings: Settings, role: Role): Promise<Service> {
  const app = await createHttpApp(await AppModule.forRole(role, settings), basePathOf(settings));
  // `listen` would do this too, but a module's error must not be reported as a wrong address.
  await app.init();
  await app.listen(settings.port, settings.host).catch((error: Error) => {
    throw new SettingsError([
      `Can't listen (${error.message}); set CALLBACKD_HOST and CALLBACKD_PORT to a free address`,
    ]);
  });
  const url = await app.getUrl();
  app.get<Logger>(LOGGER).info({ url, role }, 'listening');

  const lifecycle = app.get(Lifecycle);
  void lifecycle.start();
  return { url, close: () => lifecycle.stop() };
}
