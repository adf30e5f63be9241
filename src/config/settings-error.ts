/** The settings, `.env` or `callbackd.yaml` are wrong. The message has a line for each fault, and holds no secret. */
export class SettingsError extends Error {
  override readonly name = 'SettingsError';

  constructor(faults: string[]) {
    super(faults.join('\n'));
  }
}
