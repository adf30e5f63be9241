import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from '../../src/dev/servers/child-process.js';
import { locate, MAVEN } from '../../src/dev/servers/programs.js';
import type { Peer } from '../rig/deployment.js';
import type { CommandLine } from '../rig/instance.js';

const JAVA_PROJECT = resolve('bench/peers/java');

export interface Sender {
  name: string;
  /** Builds what is needed, and returns how to run it. Absent for callbackd itself. */
  prepare?: () => Promise<Peer>;
  /** The sizes of the backlogs, chosen so that each takes some seconds. */
  backlogs: { drain: number; realistic: number };
  /** Whether it retries at all, and so can run the timed scenarios. */
  retries: boolean;
}

let javaBuild: Promise<void> | undefined;

async function buildJava(): Promise<void> {
  await run(await locate(MAVEN), ['--batch-mode', '--quiet', 'compile'], { cwd: JAVA_PROJECT }).catch(
    (cause: unknown) => {
      throw new Error('The Java senders did not build. They need JDK 25: set JAVA_HOME to it.', { cause });
    },
  );
}

/** `libraries` are folders of jars under Maven's `target`. Of two versions of a class, the first is used. */
async function javaCommand(mainClass: string, libraries: string[]): Promise<CommandLine> {
  await (javaBuild ??= buildJava());
  const { JAVA_HOME } = process.env;
  const classPath = ['classes', ...libraries.map((folder) => `${folder}/*`)].map((path) =>
    join(JAVA_PROJECT, 'target', path),
  );
  const java = JAVA_HOME ? join(JAVA_HOME, 'bin/java') : 'java';
  return [java, '-Xms512m', '-Xmx2g', '-XX:+UseParallelGC', '-cp', classPath.join(':'), mainClass];
}

export const SENDERS: Sender[] = [
  { name: 'callbackd', backlogs: { drain: 40_000, realistic: 30_000 }, retries: true },
  {
    name: 'floor',
    prepare: async () => ({
      command: [process.execPath, fileURLToPath(new URL('floor.js', import.meta.url))],
      partitions: 6,
    }),
    backlogs: { drain: 45_000, realistic: 30_000 },
    retries: false,
  },
  {
    name: 'parallel-consumer',
    prepare: async () => ({
      command: await javaCommand('bench.ParallelBaseline', ['kafka3', 'dependency']),
      partitions: 6,
    }),
    backlogs: { drain: 40_000, realistic: 40_000 },
    retries: true,
  },
  {
    name: 'spring',
    prepare: async () => ({ command: await javaCommand('bench.SpringBaseline', ['dependency']), partitions: 48 }),
    backlogs: { drain: 10_000, realistic: 3500 },
    retries: true,
  },
];
