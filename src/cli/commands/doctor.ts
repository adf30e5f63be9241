import type { Command } from 'commander';
import { EXIT } from '../cli-error.js';
import { examples, type JsonOption, operatorCommand } from '../options.js';
import { printTable } from '../output/table.js';
import { print, printJson } from '../output/terminal.js';
import { pluralize } from '../output/format.js';
import { operatorConfig } from '../settings.js';

const STYLES = { ok: 'green', warn: 'yellow', fail: 'red' } as const;

export function doctorCommand(): Command {
  return operatorCommand(
    'doctor',
    'check Kafka, MongoDB and the registry',
    'Checks the brokers, the topics, the rights and retention on them, the sources, MongoDB, the schema registry and the encryption key, and says ' +
      "how to fix what is wrong. It changes nothing. Run it with the service's own settings. Exits 1 if a check fails.",
  )
    .addHelpText('after', examples('doctor'))
    .action(doctor);
}

async function doctor({ json }: JsonOption): Promise<void> {
  const { settings, sources } = await operatorConfig();
  const { inspectKafka } = await import('../../kafka/doctor/inspect.js');
  const { inspectMongo, KEY_CHECK } = await import('../../mongo/doctor.js');
  const { Vault } = await import('../../tenants/vault.js');
  const { ENCRYPTION_KEY_COMMAND } = await import('../../config/setting-values.js');
  const vault = settings.encryptionKey.length > 0 ? new Vault(settings.encryptionKey) : undefined;
  const findings = (
    await Promise.all([inspectKafka(settings, sources), inspectMongo(settings.mongodbUrl, vault)])
  ).flat();
  if (!vault) {
    const fix = `set CALLBACKD_ENCRYPTION_KEY to the output of \`${ENCRYPTION_KEY_COMMAND}\`, the same on every instance`;
    findings.push({
      check: KEY_CHECK,
      status: 'fail',
      detail: 'none is set, and the service does not start without one',
      fix,
    });
  }

  const failures = findings.filter(({ status }) => status === 'fail').length;
  const warnings = findings.filter(({ status }) => status === 'warn').length;
  if (failures > 0) process.exitCode = EXIT.failed;
  if (json) return printJson({ ok: failures === 0, items: findings });

  printTable(
    undefined,
    findings.flatMap(({ status, check, detail, fix }) => [
      [{ text: status, style: STYLES[status] }, check, detail],
      ...(fix ? [['', '', `To fix: ${fix}`]] : []),
    ]),
  );
  print();
  print(
    failures + warnings === 0
      ? 'All is well.'
      : `${pluralize(failures, 'failure')}, ${pluralize(warnings, 'warning')}.`,
  );
}
