import { setTimeout } from 'node:timers/promises';
import { EXIT, CliError } from './cli-error.js';
import { note } from './output/terminal.js';

const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 500;
const OUTAGE_LIMIT_MS = 120_000;

/** Calls `look` until it returns something. It outlasts a restart of the service. */
export async function poll<T>(look: () => Promise<T | undefined>): Promise<T> {
  let awaySince: number | undefined;
  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
    try {
      const found = await look();
      if (found !== undefined) return found;
      awaySince = undefined;
    } catch (error) {
      if (!(error instanceof CliError) || error.exitCode !== EXIT.unavailable) throw error;
      if (awaySince === undefined) note('The service is away. Waiting for it to come back…');
      awaySince ??= Date.now();
      if (Date.now() - awaySince > OUTAGE_LIMIT_MS) throw error;
    }
    await setTimeout(waitMs);
  }
}
