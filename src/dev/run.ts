import { killChildren } from './servers/child-process.js';
import { CliError } from '../cli/cli-error.js';
import { note } from '../cli/output/terminal.js';
import { stopSignal } from '../cli/stop-signal.js';

/** Names something to do at the end, ahead of what was named before it. */
export type Defer = (undo: () => unknown) => void;

/** Runs `work` until it ends or a signal comes, then undoes what it began. Returns the signal, if one came. */
export async function runLocally(work: (defer: Defer) => Promise<void>): Promise<NodeJS.Signals | void> {
  const undos: (() => unknown)[] = [];
  try {
    const signal = await Promise.race([stopSignal(), work((undo) => undos.unshift(undo))]);
    if (signal) note('Stopping…');
    return signal;
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    // A failure is printed as one line, and a server's last words are many.
    const lines = error.message.split('\n');
    lines.slice(0, -1).forEach((line) => note(line));
    throw new CliError(lines.at(-1) ?? '', error.exitCode);
  } finally {
    for (const undo of undos.splice(0)) await undo();
    await killChildren();
  }
}

/** What to type to run this program again. Under npm it is not on the user's own PATH. */
export function invocation(): string {
  return process.env.npm_command ? 'npx callbackd' : 'callbackd';
}
