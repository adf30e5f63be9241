import type { ChildProcess } from 'node:child_process';
import { open, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { stopChild, hasExited, lastLines, spawnChild } from '../../src/dev/servers/child-process.js';
import { freePort, LOOPBACK } from '../../src/dev/servers/ports.js';
import { waitFor } from './wait.js';

const BIN = resolve('dist/main.js');
const READY_WITHIN_MS = 120_000;

/** One `callbackd serve`, with default settings except for `env`. It logs to a file, as it would to a log collector. */
export class Instance {
  private constructor(
    private readonly child: ChildProcess,
    readonly url: string,
    readonly logFile: string,
  ) {}

  static async start(folder: string, env: NodeJS.ProcessEnv): Promise<Instance> {
    const port = await freePort();
    const logFile = join(folder, `callbackd-${port}.log`);
    const log = await open(logFile, 'w');
    const inherited = Object.entries(process.env).filter(([name]) => !/^(CALLBACKD|OTEL)_/.test(name));
    const child = spawnChild(process.execPath, [BIN, 'serve'], {
      cwd: folder,
      env: { ...Object.fromEntries(inherited), ...env, CALLBACKD_PORT: String(port) },
      output: log.fd,
    });
    await log.close();
    const instance = new Instance(child, `http://${LOOPBACK}:${port}`, logFile);
    await instance.ready();
    return instance;
  }

  get pid(): number {
    return this.child.pid!;
  }

  async ready(): Promise<void> {
    const isReady = async (): Promise<boolean> =>
      (await fetch(`${this.url}/readyz`).catch(() => undefined))?.ok ?? false;
    const settled = await waitFor(() => hasExited(this.child) || isReady(), READY_WITHIN_MS, 100);
    if (settled && !hasExited(this.child)) return;
    await this.end('SIGKILL');
    throw new Error(`callbackd did not get ready:\n${lastLines(await readFile(this.logFile, 'utf8'))}`);
  }

  async end(signal: NodeJS.Signals): Promise<void> {
    await stopChild(this.child, signal);
  }
}
