import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Creates an empty folder that is deleted when the test ends. Its name has a space, as a user's may. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'callbackd scratch-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
