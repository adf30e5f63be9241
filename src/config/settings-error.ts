/**
 * The settings, `.env` or `callbackd.yaml` are wrong. The message has one line for each problem, and holds no secret.
 */
export class SettingsError extends Error {
  override readonly name = 'SettingsError';

  constructor(problems: string[]) {
    super(problems.join('\n'));
  }
}
