import { readFileSync } from 'node:fs';
import { SettingsError } from './settings-error.js';

const utf8 = new TextDecoder();

/** `what` is how an error message names the file. */
export function readTextFile(path: string, what = path): string {
  let text: string;
  try {
    text = utf8.decode(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new SettingsError([`${what} can't be read (${code}); give the path of a file that this user may read`]);
  }
  if (text.includes('\0')) throw new SettingsError([`${what} is not UTF-8 text; save it as UTF-8`]);
  return text;
}
