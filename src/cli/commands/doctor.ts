import type { Command } from 'commander';
import { EXIT } from '../failure.js';
import { examples, type JsonOption, operatorCommand } from '../options.js';
import { table } from '../output/table.js';
import { say, sayJson } from '../output/terminal.js';
import { counted } from '../output/words.js';
import { operatorSettings } from '../settings.js';

const STYLES = { ok: 'green', warn: 'yellow', fail: 'red' } as const;

export function doctorCommand(): Command {
  return operatorCommand(
    'doctor',
    'check Kafka, MongoDB and the registry',
    'Checks the brokers, the topics, the rights and retention on them, MongoDB and the schema registry, and says ' +
      "how to mend what is wrong. It changes nothing. Run it with the service's own settings. Exits 1 if a check fails.",
  )
    .addHelpText('after', examples('doctor'))
    .action(doctor);
}

async function doctor({ json }: JsonOption): Promise<void> {
  const settings = await operatorSettings();
  const { inspectKafka } = await import('../../kafka/inspect.js');
  const { inspectMongo } = await import('../../store/inspect.js');
  const findings = (await Promise.all([inspectKafka(settings), inspectMongo(settings.mongodbUrl)])).flat();

  const failures = findings.filter(({ status }) => status === 'fail').length;
  const warnings = findings.filter(({ status }) => status === 'warn').length;
  if (failures > 0) process.exitCode = EXIT.failed;
  if (json) return sayJson({ ok: failures === 0, items: findings });

  table(
    undefined,
    findings.flatMap(({ status, check, detail, fix }) => [
      [{ text: status, style: STYLES[status] }, check, detail],
      ...(fix ? [['', '', `To mend: ${fix}`]] : []),
    ]),
  );
  say();
  say(failures + warnings === 0 ? 'All is well.' : `${counted(failures, 'failure')}, ${counted(warnings, 'warning')}.`);
}
