import { expect, it, vi } from 'vitest';
import { devCommand } from '../../../src/dev/dev-command.js';
import { EXIT } from '../../../src/cli/cli-error.js';
import { isFree } from '../../../src/dev/servers/ports.js';

// The check is mocked, because whether a port is forbidden depends on the user and the system.
vi.mock('../../../src/dev/servers/ports.js');

it('dev explains that it may not listen on its port, with no stack trace', async () => {
  vi.mocked(isFree).mockRejectedValue(new Error('listen EACCES: permission denied 127.0.0.1:80'));

  await expect(devCommand().parseAsync(['--port', '80'], { from: 'user' })).rejects.toMatchObject({
    message: expect.stringMatching(/permission denied.*--port/),
    exitCode: EXIT.usage,
  });
});
