import { type Command, InvalidArgumentError } from 'commander';
import { ENDED_STATUSES } from '../../domain/callback/callback.js';
import type { Outcome } from '../../domain/callback/outcome.js';
import { EXIT, CliError } from '../cli-error.js';
import { positiveInteger, examples, nonEmpty, type JsonOption, operatorCommand } from '../options.js';
import { printNote, print, printJson, statusStyle } from '../output/terminal.js';
import { pluralize, lastResult, formatTime, statusWithReason } from '../output/format.js';
import { operatorSettings } from '../settings.js';
import { stopSignal } from '../stop-signal.js';

const STATUSES = [...ENDED_STATUSES, 'rejected'];

interface Options extends JsonOption {
  tenant?: string;
  status?: string[];
  fromBeginning?: boolean;
  limit?: number;
}

export function tailCommand(): Command {
  return operatorCommand(
    'tail',
    'print outcomes as they are published',
    'Prints outcomes as they are published, until Ctrl-C. It reads Kafka directly, and joins no consumer group.',
  )
    .option('-t, --tenant <tenant>', "only this merchant's", nonEmpty)
    .option('-s, --status <statuses>', `comma-separated, of ${STATUSES.join(', ')}`, statuses)
    .option('--from-beginning', 'start with the oldest that Kafka has')
    .option('-n, --limit <count>', 'exit after this many', positiveInteger)
    .addHelpText('after', examples('tail --status failed,rejected', 'tail --from-beginning --json'))
    .action(tail);
}

function statuses(text: string): string[] {
  const names = text.split(',').map((name) => name.trim().toLowerCase());
  if (names.every((name) => STATUSES.includes(name))) return names;
  throw new InvalidArgumentError(`Write some of ${STATUSES.join(', ')}.`);
}

async function tail({ tenant, status, fromBeginning, json, limit = Infinity }: Options): Promise<void> {
  const stop = new AbortController();
  void stopSignal().then(() => stop.abort());
  process.stdout.once('error', () => stop.abort());
  const settings = await operatorSettings();
  const { tailOutcomes } = await import('../../kafka/tail.js');

  let printed = 0;
  await tailOutcomes(settings, {
    fromBeginning,
    signal: stop.signal,
    onReady: () => printNote(`Reading ${settings.topicPrefix}.outcome. Ctrl-C ends it.`),
    onOutcome(outcome) {
      if (stop.signal.aborted || (tenant && outcome.tenant !== tenant) || status?.includes(outcome.status) === false)
        return;
      (json ? printJson : showOutcome)(outcome);
      if (++printed >= limit) stop.abort();
    },
  }).catch((error: Error) => {
    throw new CliError(`Can't read outcomes: ${error.message}. \`callbackd doctor\` says more.`, EXIT.unavailable);
  });
}

function showOutcome(outcome: Outcome): void {
  const { finishedAt, tenant, id, reference, host, attempts } = outcome;
  const tries = attempts > 0 && `${pluralize(attempts, 'attempt')}, last ${lastResult(outcome)}`;
  const parts = [formatTime(finishedAt), statusWithReason(outcome).padEnd(18), tenant, id, reference, host, tries];
  print(parts.filter(Boolean).join('  '), statusStyle(outcome.status));
}
