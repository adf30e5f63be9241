import type { Settings } from '../config/settings.js';
import { EXIT, Failure } from './failure.js';

/** Runs `task`, and turns a wrong setting into a message and an exit code. */
export async function withSettings<T>(
  env: NodeJS.ProcessEnv,
  task: (settings: Settings) => T | Promise<T>,
): Promise<T> {
  const { loadSettings, SettingsError } = await import('../config/settings.js');
  try {
    return await task(loadSettings(env));
  } catch (error) {
    throw error instanceof SettingsError ? new Failure(error.message, EXIT.usage) : error;
  }
}
