import { Command } from 'commander';
import { stringify } from 'yaml';
import type { SettingsPage } from '../../modules/tenants/tenant-settings.schemas.js';
import { Client } from '../client.js';
import { examples, type JsonOption, nonEmpty, operatorCommand } from '../options.js';
import { printDocument, printJson } from '../output/terminal.js';
import { applyTenants } from '../tenants/apply.js';

export function tenantsCommand(): Command {
  const exportCommand = operatorCommand(
    'export',
    'print the settings of all tenants and endpoints',
    'Prints a YAML document for each tenant, with its endpoints and without secrets, as `apply` reads it.',
  )
    .option('-t, --tenant <tenant>', 'only this one', nonEmpty)
    .addHelpText('after', examples('tenants export > tenants.yaml'))
    .action(exportTenants);

  const applyCommand = operatorCommand(
    'apply',
    'make tenants and endpoints as files say',
    'Checks all the files, and changes nothing if any part is wrong. Stored secrets are kept, and so are the tenants ' +
      'and endpoints that the files leave out.',
  )
    .argument('<files...>', 'in YAML; - is standard input')
    .option('--dry-run', 'show the difference, and change nothing')
    .option('--prune', 'remove every tenant and endpoint that the files leave out')
    .option('--overwrite', 'also replace, or prune, what merchants have set in the portal')
    .addHelpText('after', examples('tenants apply tenants.yaml --dry-run', 'tenants apply merchants/*.yaml'))
    .action(applyTenants);

  return new Command('tenants')
    .summary("keep merchants' settings in files: export, apply")
    .addCommand(exportCommand.exitOverride())
    .addCommand(applyCommand.exitOverride());
}

async function exportTenants({ tenant, json }: JsonOption & { tenant?: string }): Promise<void> {
  const client = await Client.open();
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page: SettingsPage = await client.get('tenant-settings', { tenant, limit: 500, cursor });
    if (json) page.items.forEach(printJson);
    else await printDocument(page.items.map((entry) => `---\n${stringify(entry, { lineWidth: 0 })}`).join(''));
    cursor = page.next;
  }
}
