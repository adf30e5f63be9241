import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { open, readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { stopChild, hasExited, lastLines, spawnChild } from './child-process.js';

const START_LIMIT_MS = 180_000;
const STOP_LIMIT_MS = 20_000;

interface ServerCommand {
  name: string;
  command: string;
  args: string[];
  logFile: string;
  /** What the server logs once it is ready. */
  readyText: string;
}

/** One server process. After `stop` or `kill`, `start` brings it back on the same ports and data. */
export class Server {
  private child: ChildProcess | undefined;

  constructor(private readonly options: ServerCommand) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  get logFile(): string {
    return this.options.logFile;
  }

  async start(): Promise<void> {
    const { name, command, args, logFile, readyText } = this.options;
    const log = await open(logFile, 'w');
    const child = (this.child = spawnChild(command, args, { output: log.fd }));
    await log.close();

    for (const deadline = Date.now() + START_LIMIT_MS; ; await sleep(50)) {
      const failed = hasExited(child) || Date.now() > deadline;
      const output = await readFile(logFile, 'utf8');
      if (failed) {
        await this.kill();
        throw new Error(`${name} did not start. The end of ${logFile}:\n${lastLines(output)}`);
      }
      if (output.includes(readyText)) return;
    }
  }

  /** Waits until the server has exited, and returns a message that says so, with the end of its log. */
  async ended(): Promise<string> {
    const { name, logFile } = this.options;
    if (this.child && !hasExited(this.child)) await once(this.child, 'exit');
    return `${name} has stopped. The end of ${logFile}:\n${lastLines(await readFile(logFile, 'utf8').catch(String))}`;
  }

  /** Shuts the server down cleanly, or kills it if that takes too long. */
  async stop(): Promise<void> {
    if (!this.child) return;
    const killTimer = setTimeout(() => void this.kill(), STOP_LIMIT_MS);
    await stopChild(this.child, 'SIGTERM');
    clearTimeout(killTimer);
  }

  /** Ends the server as a crash would. */
  async kill(): Promise<void> {
    if (this.child) await stopChild(this.child, 'SIGKILL');
  }

  /** Sends a signal that does not end the server, such as SIGSTOP or SIGCONT. */
  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }
}

/** The processes of one cluster. */
export class Servers {
  constructor(readonly nodes: Server[]) {}

  /** Starts every node, or leaves none running. */
  async start(): Promise<void> {
    try {
      await Promise.all(this.nodes.map((node) => node.start()));
    } catch (error) {
      await this.kill();
      throw error;
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.stop()));
  }

  async kill(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.kill()));
  }
}
