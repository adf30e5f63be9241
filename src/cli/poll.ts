import { setTimeout } from 'node:timers/promises';
import { EXIT, CliError } from './cli-error.js';
import { printNote } from './output/terminal.js';

const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 500;
const OUTAGE_LIMIT_MS = 120_000;

/** Calls `check` until it returns a value. It keeps going through a restart of the service. */
export async function poll<T>(check: () => Promise<T | undefined>): Promise<T> {
  let unavailableSince: number | undefined;
  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
    try {
      const found = await check();
      if (found !== undefined) return found;
      unavailableSince = undefined;
    } catch (error) {
      if (!(error instanceof CliError) || error.exitCode !== EXIT.unavailable) throw error;
      if (unavailableSince === undefined) printNote('The service is unavailable. Waiting for it to come back…');
      unavailableSince ??= Date.now();
      if (Date.now() - unavailableSince > OUTAGE_LIMIT_MS) throw error;
    }
    await setTimeout(waitMs);
  }
}
