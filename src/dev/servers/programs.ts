import { join } from 'node:path';
import which from 'which';
import { cached } from './cache.js';
import { run } from './child-process.js';

export interface Program {
  command: string;
  /** What the error message asks the user to install. */
  needed: string;
  /** The pinned conda-forge package that has the program. */
  conda: string;
  /** Checks whether the copy on PATH is good enough. */
  isUsable?: (path: string) => Promise<boolean>;
}

export const JAVA: Program = {
  command: 'java',
  needed: 'Java 17 or later',
  conda: 'openjdk=17',
  async isUsable(path) {
    // macOS has a stub `java` that only says how to install one, and fails.
    const version = await run(path, ['-version']).catch(() => '');
    return Number(/version "(\d+)/.exec(version)?.[1]) >= 17;
  },
};
export const MAVEN: Program = { command: 'mvn', needed: 'Maven 3.6 or later', conda: 'maven=3.9' };
export const MONGOD: Program = { command: 'mongod', needed: 'MongoDB 7 or later', conda: 'mongodb=8.0.23' };

const INSTALLERS = ['micromamba', 'mamba', 'conda'];

/** Returns the path of a program: the one on PATH, or else one from conda-forge in the user's cache. */
export async function locate({ command, needed, conda, isUsable }: Program): Promise<string> {
  if (process.platform === 'win32') {
    throw new Error('The local Kafka and MongoDB need Linux or macOS. Use WSL, or Docker: docker compose up');
  }
  const onPath = await which(command, { nothrow: true });
  if (onPath && (!isUsable || (await isUsable(onPath)))) return onPath;

  const folder = await cached({
    name: conda.replace('=', '-'),
    title: `${conda.replace('=', ' ')} from conda-forge`,
    installer: 'conda',
    async install(prefix) {
      const installer = INSTALLERS.find((name) => which.sync(name, { nothrow: true }));
      if (!installer) {
        throw new Error(
          `${needed} is needed, and PATH has no such \`${command}\`. Do one of these:\n` +
            `  - install ${needed}\n` +
            `  - install micromamba, mamba or conda, and callbackd will fetch ${conda} from conda-forge\n` +
            '  - use Docker: run `docker compose up` in the callbackd checkout',
        );
      }
      await run(installer, ['create', '--yes', '--prefix', prefix, '--override-channels', '-c', 'conda-forge', conda]);
    },
  });
  return join(folder, 'bin', command);
}
