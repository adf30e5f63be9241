import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';

/**
 * The values that stay the same between runs on one folder, so that open browser tabs and stored secrets keep working.
 */
export interface SavedState {
  format: 1;
  apiKey: string;
  encryptionKey: string;
  ports: { kafka?: number; mongodb?: number; merchants?: number };
}

/** The folder of a local Kafka and MongoDB. This process locks it until it exits. */
export class DataFolder {
  private constructor(
    readonly path: string,
    readonly saved: SavedState,
  ) {}

  static async open(path: string): Promise<DataFolder> {
    await mkdir(path, { recursive: true });
    const file = stateFile(path);
    // The retries outlast the stale lock of a process that was killed. A lock that lapses while a laptop sleeps is
    // ignored.
    const lockOptions = { stale: 3000, retries: { retries: 10, factor: 1, minTimeout: 500 }, onCompromised() {} };
    await lock(file, { realpath: false, ...lockOptions }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ELOCKED') throw error;
      throw new Error(`Another callbackd is using ${path}. Stop it, or name another folder with --data.`);
    });
    if (existsSync(file)) return new DataFolder(path, JSON.parse(await readFile(file, 'utf8')) as SavedState);
    const apiKey = `dev_${randomBytes(18).toString('hex')}`;
    return new DataFolder(path, { format: 1, apiKey, encryptionKey: randomBytes(32).toString('base64'), ports: {} });
  }

  async savePorts(ports: SavedState['ports']): Promise<void> {
    Object.assign(this.saved.ports, ports);
    const file = stateFile(this.path);
    await writeFile(`${file}.new`, JSON.stringify(this.saved), { mode: 0o600 });
    await rename(`${file}.new`, file);
  }
}

function stateFile(folder: string): string {
  return join(folder, 'callbackd-dev.json');
}
