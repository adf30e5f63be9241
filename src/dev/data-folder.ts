import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';

/** What stays the same from one run on a folder to the next, so that open tabs and stored secrets keep working. */
export interface Kept {
  format: 1;
  apiKey: string;
  encryptionKey: string;
  ports: { kafka?: number; mongodb?: number; merchants?: number };
}

/** The folder of a local Kafka and MongoDB, which this process has to itself until it exits. */
export class DataFolder {
  private constructor(
    readonly path: string,
    readonly kept: Kept,
  ) {}

  static async open(path: string): Promise<DataFolder> {
    await mkdir(path, { recursive: true });
    const file = keptFile(path);
    // The retries outlast the lock of a process that was killed. A laptop's sleep is no reason to stop.
    const patience = { stale: 3000, retries: { retries: 10, factor: 1, minTimeout: 500 }, onCompromised() {} };
    await lock(file, { realpath: false, ...patience }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ELOCKED') throw error;
      throw new Error(`Another callbackd is using ${path}. Stop it, or name another folder with --data.`);
    });
    if (existsSync(file)) return new DataFolder(path, JSON.parse(await readFile(file, 'utf8')) as Kept);
    const apiKey = `dev_${randomBytes(18).toString('hex')}`;
    return new DataFolder(path, { format: 1, apiKey, encryptionKey: randomBytes(32).toString('base64'), ports: {} });
  }

  async keep(ports: Kept['ports']): Promise<void> {
    Object.assign(this.kept.ports, ports);
    const file = keptFile(this.path);
    await writeFile(`${file}.new`, JSON.stringify(this.kept), { mode: 0o600 });
    await rename(`${file}.new`, file);
  }
}

function keptFile(folder: string): string {
  return join(folder, 'callbackd-dev.json');
}
