import { killChildren } from './servers/child-process.js';
import { CliError } from '../cli/cli-error.js';
import { printNote } from '../cli/output/terminal.js';
import { stopSignal } from '../cli/stop-signal.js';

/** Registers a clean-up step. The steps run at the end, in reverse order. */
export type Defer = (cleanUp: () => unknown) => void;

/**
 * Runs `work` until it ends or a signal arrives, and then runs its clean-up steps. Returns the signal, if there was
 * one.
 */
export async function runLocally(work: (defer: Defer) => Promise<void>): Promise<NodeJS.Signals | void> {
  const cleanUps: (() => unknown)[] = [];
  try {
    const signal = await Promise.race([stopSignal(), work((cleanUp) => cleanUps.unshift(cleanUp))]);
    if (signal) printNote('Stopping…');
    return signal;
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    // A `CliError` is printed as one line, but the end of a server's log has many.
    const lines = error.message.split('\n');
    lines.slice(0, -1).forEach((line) => printNote(line));
    throw new CliError(lines.at(-1) ?? '', error.exitCode);
  } finally {
    for (const cleanUp of cleanUps.splice(0)) await cleanUp();
    await killChildren();
  }
}

/** Returns what to type to run this program again. Under npm it is not on the user's own PATH. */
export function invocation(): string {
  return process.env.npm_command ? 'npx callbackd' : 'callbackd';
}
