import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { SettingsError } from '../../../src/config/settings-error.js';

export const folder = mkdtempSync(join(tmpdir(), 'callbackd-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Writes a file and returns its path. */
export function file(name: string, content: string | Buffer) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** Returns the message of the `SettingsError` that `load` throws, with the temporary folder cut from its paths. */
export function settingsErrorOf(load: () => unknown): string {
  try {
    load();
  } catch (error) {
    expect(error).toBeInstanceOf(SettingsError);
    return (error as Error).message.replaceAll(`${folder}/`, '');
  }
  return expect.fail('it was loaded');
}
