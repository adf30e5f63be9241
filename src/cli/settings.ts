import type { Settings } from '../config/settings.js';
import type { Source } from '../contract/sources/source.js';

const ADDRESSES = ['URL', 'KAFKA_BROKERS', 'MONGODB_URL', 'MONGODB_URL_FILE'].map((name) => `CALLBACKD_${name}`);

/** Returns the user's settings or, if they name no server at all, those of a running `callbackd dev`. */
export async function operatorSettings(): Promise<Settings> {
  const { environment, loadSettings } = await import('../config/settings.js');
  const { devEnvironment } = await import('../config/dev-environment.js');
  const own = environment();
  return loadSettings(ADDRESSES.some((name) => own[name]) ? own : { ...own, ...devEnvironment() });
}

/** The settings, with the sources of the file that they name. */
export async function operatorConfig(): Promise<{ settings: Settings; sources: Source[] }> {
  const settings = await operatorSettings();
  const { loadConfigFile } = await import('../config/config-file.js');
  return { settings, sources: loadConfigFile(settings.config, settings.topicPrefix).sources };
}
