import type { ChildProcess } from 'node:child_process';
import { open, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { stopChild, hasExited, lastLines, spawnChild } from '../../src/dev/servers/child-process.js';
import { freePort, LOOPBACK } from '../../src/dev/servers/ports.js';
import { waitFor } from './wait.js';

export type CommandLine = [program: string, ...args: string[]];

const SERVE: CommandLine = [process.execPath, resolve('dist/main.js'), 'serve'];
const READY_WITHIN_MS = 120_000;

/**
 * One sender's process: `callbackd serve`, unless another command is given. It has default settings except for `env`,
 * and logs to a file, as it would to a log collector.
 */
export class Instance {
  private constructor(
    private readonly child: ChildProcess,
    readonly url: string,
    readonly logFile: string,
  ) {}

  static async start(folder: string, env: NodeJS.ProcessEnv, role = 'all'): Promise<Instance> {
    const instance = await Instance.spawn(folder, env, [...SERVE, `--role=${role}`]);
    await instance.ready();
    return instance;
  }

  /** Does not wait until it is ready. */
  static async spawn(folder: string, env: NodeJS.ProcessEnv, [program, ...args]: CommandLine): Promise<Instance> {
    const port = await freePort();
    const logFile = join(folder, `sender-${port}.log`);
    const log = await open(logFile, 'w');
    const inherited = Object.entries(process.env).filter(([name]) => !/^(CALLBACKD|OTEL)_/.test(name));
    const child = spawnChild(program, args, {
      cwd: folder,
      env: { ...Object.fromEntries(inherited), ...env, CALLBACKD_PORT: String(port) },
      output: log.fd,
    });
    await log.close();
    return new Instance(child, `http://${LOOPBACK}:${port}`, logFile);
  }

  get pid(): number {
    return this.child.pid!;
  }

  /** Waits until `isReady` holds. If the process ends first, the error has the end of its log. */
  async ready(isReady = (): boolean | Promise<boolean> => this.answersReady()): Promise<void> {
    const settled = await waitFor(() => hasExited(this.child) || isReady(), READY_WITHIN_MS, 100);
    if (settled && !hasExited(this.child)) return;
    await this.end('SIGKILL');
    throw new Error(`The sender did not get ready:\n${lastLines(await readFile(this.logFile, 'utf8'))}`);
  }

  async end(signal: NodeJS.Signals): Promise<void> {
    await stopChild(this.child, signal);
  }

  private async answersReady(): Promise<boolean> {
    return (await fetch(`${this.url}/readyz`).catch(() => undefined))?.ok ?? false;
  }
}
