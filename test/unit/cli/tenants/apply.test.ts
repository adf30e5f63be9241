import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { CliError, EXIT } from '../../../../src/cli/cli-error.js';
import { Client } from '../../../../src/cli/client.js';
import { applyTenants } from '../../../../src/cli/tenants/apply.js';

it.each([
  ['an outage', EXIT.unavailable],
  ["someone else's change", EXIT.conflict],
])('apply sends a call again after %s', async (_, exitCode) => {
  const folder = mkdtempSync(join(tmpdir(), 'callbackd-'));
  onTestFinished(() => {
    vi.restoreAllMocks();
    rmSync(folder, { recursive: true });
  });
  writeFileSync(join(folder, 'shops.yaml'), 'tenant: shop');
  const differences = [{ action: 'create', tenant: 'shop', endpoint: null, changes: {} }];
  const call = vi
    .fn()
    .mockResolvedValueOnce({ reply: { applied: false, differences, faults: [] } })
    .mockRejectedValueOnce(new CliError('Not now', exitCode))
    .mockResolvedValueOnce({ reply: { applied: true, differences, faults: [] } });
  vi.spyOn(Client, 'open').mockResolvedValue({ call } as never);
  vi.spyOn(console, 'log').mockReturnValue();
  const note = vi.spyOn(console, 'error').mockReturnValue();

  await applyTenants([join(folder, 'shops.yaml')], {});
  expect(note).toHaveBeenLastCalledWith('Applied: 1 added.');
});
