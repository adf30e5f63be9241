import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';

// The shell starts a watchdog and then execs the program, so the child's pid is the program's. The system closes the
// watchdog's pipe however the parent ends, even by SIGKILL, and the watchdog then kills the process group.
const WATCHDOG_SCRIPT = 'exec 3<&0; (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

const running = new Set<ChildProcess>();

interface ChildOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Where both output streams go: an open file, or pipes. */
  output: number | 'pipe';
}

/** Starts a program that cannot outlive this process. Ctrl-C does not reach it, so the caller decides when it stops. */
export function spawnChild(command: string, args: string[], { cwd, env, output }: ChildOptions): ChildProcess {
  const child = spawn('/bin/sh', ['-c', WATCHDOG_SCRIPT, 'sh', command, ...args], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', output, output],
  });
  running.add(child);
  return child.once('exit', () => running.delete(child));
}

/** Kills every program that is still running, such as an installer or a server that has not finished starting. */
export async function killChildren(): Promise<void> {
  await Promise.all([...running].map((child) => stopChild(child, 'SIGKILL')));
}

export function hasExited(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

/** Resolves once the child has exited, with its exit code, or with null if a signal ended it. */
export async function stopChild(child: ChildProcess, signal: NodeJS.Signals): Promise<number | null> {
  if (!hasExited(child)) {
    child.kill(signal);
    await once(child, 'exit');
  }
  return child.exitCode;
}

/** Runs a program to its end. If it fails, the error's message has the last lines of its output. */
export async function run(command: string, args: string[], options?: Omit<ChildOptions, 'output'>): Promise<string> {
  const child = spawnChild(command, args, { ...options, output: 'pipe' });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', (text) => (output += text));
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`${command} failed:\n${lastLines(output)}`);
  return output;
}

export function lastLines(output: string): string {
  return output.trimEnd().split('\n').slice(-20).join('\n');
}
