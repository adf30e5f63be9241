import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { BIN, environment, type Instance } from '../../support/instance.js';

interface Options {
  /** Variables that override the service's own. */
  env?: NodeJS.ProcessEnv;
  /** Standard input, which is then closed. `null` leaves it open. */
  input?: string | Buffer | null;
}

/** Runs the built command line with an instance's settings. Await it, or watch `output` while it runs. */
export function commandLine({ env: settings, folder }: Pick<Instance, 'env' | 'folder'>) {
  return (args: string | string[], { env, input = '' }: Options = {}) => {
    const child = spawn(process.execPath, [BIN, ...(typeof args === 'string' ? args.split(' ') : args)], {
      cwd: folder,
      // The cache folder is replaced, so that the command does not find a `callbackd dev` that the user is running.
      env: environment({ ...settings, XDG_CACHE_HOME: folder, ...env }),
      timeout: 85_000,
    });
    const output = { stdout: '', stderr: '' };
    for (const name in output) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    if (input !== null) child.stdin.on('error', () => {}).end(input);

    const ended = once(child, 'close').then(([code]) => ({
      code,
      ...output,
      /** Each line of standard output, parsed. */
      json: () =>
        output.stdout
          .trimEnd()
          .split('\n')
          .map((line) => JSON.parse(line)),
    }));
    return Object.assign(ended, { child, output });
  };
}
