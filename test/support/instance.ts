import type { ChildProcess } from 'node:child_process';
import { createInterface } from 'node:readline';
import { finished } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { stopChild, hasExited, lastLines, spawnChild } from '../../src/dev/servers/child-process.js';
import { type ApiClient, apiClient } from './api-client.js';
import { until } from './until.js';

export const BIN = fileURLToPath(new URL('../../dist/main.js', import.meta.url));

/**
 * Returns this process's environment, with `settings` in place of its callbackd settings. An undefined value unsets
 * one.
 */
export function environment(settings: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(CALLBACKD_|OTEL_|NODE_ENV$)/.test(name));
  return { ...Object.fromEntries(inherited), ...settings };
}

/** One `callbackd serve` process. After `stop` or `kill`, `start` brings it back on the same port. */
export class Instance {
  readonly url: string;
  readonly api: ApiClient;
  /** Every line of standard output and error, over all the instance's runs. */
  readonly output: string[] = [];
  /** The lines of `output` that are JSON, parsed. */
  readonly logs: Record<string, any>[] = [];
  private child: ChildProcess | undefined;

  constructor(
    /** The instance's settings. A change takes effect at the next `start`. */
    readonly env: NodeJS.ProcessEnv,
    /** The instance's working directory, which the test may use too. */
    readonly folder: string,
    private readonly role?: string,
  ) {
    this.url = `http://127.0.0.1:${env.CALLBACKD_PORT}`;
    this.api = apiClient(this.url, env.CALLBACKD_API_KEY?.split(',')[0]);
  }

  get pid() {
    return this.child?.pid;
  }

  get running() {
    return this.child !== undefined && !hasExited(this.child);
  }

  /** Starts the process and waits for /readyz, unless `ready` is false. */
  async start({ ready = true } = {}) {
    const args = [BIN, 'serve', ...(this.role ? ['--role', this.role] : [])];
    this.child = spawnChild(process.execPath, args, { cwd: this.folder, env: environment(this.env), output: 'pipe' });
    for (const input of [this.child.stdout!, this.child.stderr!]) {
      createInterface({ input }).on('line', (line) => this.record(line));
    }
    if (ready) await this.ready();
  }

  async ready() {
    const isReady = async () => {
      if (!this.running) throw new Error(`callbackd exited with ${await this.exited()}`);
      return (await this.api.get('/readyz').catch(() => undefined))?.status === 200;
    };
    await until(isReady, { timeoutMs: 100_000, everyMs: 100, what: '/readyz' }).catch((error) => {
      throw new Error(`${error.message}. Its last output:\n${lastLines(this.output.join('\n'))}`);
    });
  }

  /** Waits for the process to end by itself, and for the last of its output. Returns the exit code. */
  async exited() {
    const child = this.child!;
    await until(() => hasExited(child), { timeoutMs: 90_000, what: 'callbackd to exit' });
    await Promise.all([finished(child.stdout!), finished(child.stderr!)]);
    return child.exitCode;
  }

  /** Sends SIGTERM, and returns the exit code. */
  stop() {
    this.signal('SIGTERM');
    return this.exited();
  }

  async kill() {
    if (this.child) await stopChild(this.child, 'SIGKILL');
  }

  signal(signal: NodeJS.Signals) {
    this.child?.kill(signal);
  }

  async restart() {
    await this.stop();
    await this.start();
  }

  private record(line: string) {
    this.output.push(line);
    if (process.env.TEST_LOGS) console.log(`[${this.pid}] ${line}`);
    try {
      this.logs.push(JSON.parse(line));
    } catch {
      // The line is not a log line, but a crash or a message about a setting.
    }
  }
}
