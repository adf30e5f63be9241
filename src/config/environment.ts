import { statSync } from 'node:fs';
import { parse } from 'dotenv';
import { SettingsError } from './settings-error.js';
import { readTextFile } from './text-file.js';

export const PREFIX = 'CALLBACKD_';
export const FILE_SUFFIX = '_FILE';

export type Environment = Record<string, string | undefined>;

/** Returns the variables of `.env`, overridden by those of the process. */
export function environment(real: Environment = process.env, path = '.env'): Environment {
  // A folder named `.env` is a Python virtual environment, not a settings file.
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? true) return { ...real };
  const text = readTextFile(path);
  const written = parse(text);
  const problems = text.split(/\r\n?|\n/).flatMap((line, index) => {
    const problem = lineProblem(line, written);
    return problem ? [`${path}:${index + 1}: ${problem}`] : [];
  });
  if (problems.length > 0) throw new SettingsError(problems);
  return { ...Object.fromEntries(Object.entries(written).filter(([name]) => !real[fileVariantOf(name)])), ...real };
}

function fileVariantOf(name: string): string {
  return name.endsWith(FILE_SUFFIX) ? name.slice(0, -FILE_SUFFIX.length) : name + FILE_SUFFIX;
}

/** Finds mistakes that dotenv accepts silently: it skips a line that it can't read, and cuts a password at a `#`. */
function lineProblem(line: string, written: Environment): string | undefined {
  const [, name, rest = ''] = /^\s*(?:\w+\s+|\$env:)?(CALLBACKD_[\w.-]+)(.*)/.exec(line) ?? [];
  if (name === undefined) return undefined;
  if (!(name in written)) return `this line sets nothing; write ${name}=value`;
  if (/^\s*=\s*[^\s'"`#][^\s#]*#/.test(rest))
    return `${name} has a # that would start a comment; put the value in quotes`;
  // Taken literally, `$API_KEY` would be a key that anyone can guess.
  if (!/^\s*=\s*'/.test(rest) && /\$\{\w+[^}]*\}|(?:^|,)\s*\$[A-Z_a-z]\w*\s*(?:,|$)/.test(written[name] ?? '')) {
    return `${name} refers to a variable, and none is expanded here; write the value itself, or put it in single quotes if the $ is part of it`;
  }
  if (/^\s*=\s*[“”‘’]/.test(rest)) return `${name} is in curly quotes; write straight ones`;
  if (/^['"]/.test(written[name] ?? '') && /^\s*=\s*(?:"[^"]*|'[^']*)$/.test(rest)) {
    return `${name} has a quote that is never closed; close it`;
  }
  return undefined;
}
