import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cacheFolder } from '../../src/config/cache-folder.js';
import { hasExited, lastLines, spawnChild } from '../../src/dev/servers/child-process.js';
import { environment } from './instance.js';
import { until } from './until.js';

/** npm sets these variables for the test script, and they would affect any npm that a test runs. */
const SET_BY_NPM = /^npm_(?!config_)|^npm_config_(\w*prefix|loglevel)$|^INIT_CWD$/;

/** A command line that was typed and may still be running. */
export class Job {
  /** Standard output and error, interleaved as they arrived. */
  output = '';
  private readonly closed: Promise<unknown>;

  constructor(
    private readonly line: string,
    private readonly child: ChildProcess,
  ) {
    for (const stream of [child.stdout!, child.stderr!]) {
      stream.setEncoding('utf8').on('data', (text) => (this.output += text));
    }
    this.closed = once(child, 'close');
  }

  /** Waits for output that matches, and returns the match's first group, or else the whole match. */
  async shows(pattern: RegExp, timeoutMs = 150_000) {
    await until(() => pattern.test(this.output) || hasExited(this.child), { timeoutMs }).catch(() => {});
    if (hasExited(this.child)) await this.closed;
    const match = pattern.exec(this.output);
    if (!match) throw new Error(`\`${this.line}\` did not show ${pattern}:\n${lastLines(this.output)}`);
    return match[1] ?? match[0];
  }

  async exitCode() {
    await this.closed;
    return this.child.exitCode;
  }

  /** Waits for exit code 0, and returns the output. */
  async succeeds() {
    const code = await this.exitCode();
    if (code !== 0) throw new Error(`\`${this.line}\` exited with ${code}:\n${lastLines(this.output)}`);
    return this.output;
  }

  /** Signals the whole foreground group, as a terminal does with Ctrl-C. */
  signal(signal: NodeJS.Signals) {
    if (!hasExited(this.child)) process.kill(-this.child.pid!, signal);
  }
}

/**
 * A user's shell in an empty folder. It shares the installed servers, but has its own temporary files and its own
 * `dev`.
 */
export class Terminal {
  readonly home = mkdtempSync(join(tmpdir(), 'callbackd-user-'));
  readonly folder = join(this.home, 'work');
  readonly temporary = join(this.home, 'tmp');
  private readonly jobs: Job[] = [];

  constructor(readonly env: NodeJS.ProcessEnv = {}) {
    const cache = join(this.home, 'cache/callbackd');
    for (const folder of [cache, this.folder, this.temporary]) mkdirSync(folder, { recursive: true });
    for (const name of existsSync(cacheFolder()) ? readdirSync(cacheFolder()) : []) {
      if (existsSync(join(cacheFolder(), name, '.installed')))
        symlinkSync(join(cacheFolder(), name), join(cache, name));
    }
  }

  start(line: string, { cwd = this.folder, env = {} }: { cwd?: string; env?: NodeJS.ProcessEnv } = {}) {
    const own = { XDG_CACHE_HOME: join(this.home, 'cache'), TMPDIR: this.temporary, ...this.env, ...env };
    const variables = Object.entries(environment()).filter(([name]) => !SET_BY_NPM.test(name));
    const options = { cwd, env: { ...Object.fromEntries(variables), ...own }, output: 'pipe' } as const;
    const job = new Job(line, spawnChild('bash', ['-o', 'pipefail', '-ec', line], options));
    this.jobs.push(job);
    return job;
  }

  run(...[line, options]: Parameters<Terminal['start']>) {
    return this.start(line, options).succeeds();
  }

  async close() {
    for (const job of this.jobs) job.signal('SIGKILL');
    await Promise.all(this.jobs.map((job) => job.exitCode()));
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
