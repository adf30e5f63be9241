import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { hasExited, killChildren, run, spawnChild } from '../../../../src/dev/servers/child-process.js';
import { processesWith } from '../../../support/processes.js';
import { until } from '../../../support/until.js';

const IDLE = 'setInterval(() => {}, 1000)';

describe('a child process', () => {
  it.each(['SIGKILL', 'SIGINT', 'SIGHUP'] as const)(
    'ends, with its own children, when its parent gets %s',
    async (signal) => {
      const mark = randomUUID();
      const withChild = `child_process.spawn(process.execPath, ['-e', '${IDLE}', process.env.MARK + '-child']); ${IDLE}`;
      const owner = spawn(
        process.execPath,
        [
          '--import=tsx',
          '-e',
          `import('./src/dev/servers/child-process.ts').then(({ spawnChild }) =>
          spawnChild(process.execPath, ['-e', process.env.PROGRAM, process.env.MARK], { output: 'pipe' }))`,
        ],
        { env: { ...process.env, MARK: mark, PROGRAM: withChild } },
      );
      await until(() => processesWith(`${mark}-child`).length > 0);

      owner.kill(signal);

      await expect.poll(() => processesWith(mark), { timeout: 20_000 }).toEqual([]);
    },
  );

  it('is ended by killChildren', async () => {
    const child = spawnChild(process.execPath, ['-e', IDLE], { output: 'pipe' });
    await killChildren();
    expect(hasExited(child)).toBe(true);
  });

  it('gets its arguments as they are, with no shell in between', async () => {
    const argument = 'two words; $HOME `id` *';
    expect(await run('printf', ['%s', argument])).toBe(argument);
  });

  it('that fails gives an error with the end of its output', async () => {
    const failure = await run('sh', ['-c', 'seq 100; exit 3']).catch((error: Error) => error.message);
    expect(failure).toMatch(/^sh failed:\n81\n[^]*\n100$/);
  });
});
