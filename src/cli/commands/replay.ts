import { type Command, InvalidArgumentError, Option } from 'commander';
import type {
  CreatedReplay,
  NewReplay,
  ReplayPage,
  ReplayProgress,
  ReplayView,
} from '../../modules/replays/replays.schemas.js';
import { Client } from '../client.js';
import { EXIT, CliError } from '../cli-error.js';
import { filterOf, type FilterOptions, hasFilter, withFilter } from '../filter.js';
import { examples, nonEmpty, type JsonOption, operatorCommand } from '../options.js';
import { progressBar } from '../output/progress.js';
import { showDryRun, showReplay, showReplays, showWait } from '../output/replays.js';
import { printNote, printJson } from '../output/terminal.js';
import { pluralize } from '../output/format.js';
import { poll } from '../poll.js';

interface Options extends FilterOptions, JsonOption {
  rewriteFrom?: string;
  rewriteTo?: string;
  rate: number;
  dryRun?: boolean;
  detach?: boolean;
  watch?: string;
  stop?: string;
  list?: boolean;
}

export function replayCommand(): Command {
  const command = operatorCommand(
    'replay',
    'send many callbacks again, at a pace',
    'Retries every callback that matches, at a pace, and shows the progress. The service does the work, so a replay ' +
      'outlasts a restart and a lost terminal. Ctrl-C stops it.',
  );
  withFilter(command, 'failed')
    .option('--rewrite-from <prefix>', 'replace this start of each URL…', nonEmpty)
    .option('--rewrite-to <prefix>', '…with this one', nonEmpty)
    .option('--rate <perSecond>', 'how many a second', rate, 100)
    .option('--dry-run', 'count and show a sample, but send nothing')
    .option('-d, --detach', 'start it and exit');

  for (const [flags, description] of [
    ['--watch <id>', "show a replay's progress; Ctrl-C leaves it running"],
    ['--stop <id>', 'stop a replay'],
    ['--list', 'list the latest replays'],
  ] as const) {
    const others = command.options.map((option) => option.attributeName()).filter((name) => name !== 'json');
    const option = new Option(flags, description).conflicts(others);
    command.addOption(option.required ? option.argParser(nonEmpty) : option);
  }
  return command
    .addHelpText(
      'after',
      examples(
        'replay --tenant shop-42 --since 6h --dry-run',
        'replay --tenant shop-42 --rewrite-from https://old.example/ --rewrite-to https://new.example/ --rate 200',
      ),
    )
    .action(replay);
}

function rate(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Write a number above 0, such as 200 or 0.5.');
}

const pathOf = (id: string): string => `replays/${encodeURIComponent(id)}`;

async function replay(options: Options, command: Command): Promise<void> {
  const client = await Client.open();
  const show = options.json ? printJson : showReplay;
  if (options.list) return (options.json ? printJson : showReplays)(await client.get<ReplayPage>('replays'));
  if (options.stop) return show(await stop(client, options.stop));
  if (options.watch) return show(await watch(client, options.watch));

  if (!options.dryRun && !hasFilter(command)) {
    throw new CliError("Say which callbacks, as with --tenant. For every tenant's, write --status failed.", EXIT.usage);
  }
  const { reply: created } = await client.call<CreatedReplay>('POST', 'replays', { body: newReplay(options) });
  if (options.dryRun) return (options.json ? printJson : showDryRun)(created);
  if (options.detach) return show(created);

  let interrupted = false;
  process.on('SIGINT', () => (interrupted = true));
  printNote(
    `Replay ${created.id}: ${pluralize(created.matched, 'callback')}, ${options.rate} a second. Ctrl-C stops it.`,
  );
  show(await watch(client, created.id, () => interrupted));
}

function newReplay(options: Options): NewReplay {
  const { rewriteFrom: from, rewriteTo: to, rate: ratePerSecond, dryRun } = options;
  if (!from !== !to) throw new CliError('Give both --rewrite-from and --rewrite-to, or neither.', EXIT.usage);
  return { filter: filterOf(options), rewriteUrl: from && to ? { from, to } : undefined, ratePerSecond, dryRun };
}

async function stop(client: Client, id: string): Promise<ReplayView> {
  return (await client.call<ReplayView>('DELETE', pathOf(id))).reply;
}

async function watch(client: Client, id: string, mustStop = (): boolean => false): Promise<ReplayView> {
  const draw = progressBar();
  let waitingFor: ReplayProgress['waitingFor'] = null;
  const ended = await poll(async () => {
    if (mustStop()) await stop(client, id);
    const now = await client.get<ReplayProgress>(pathOf(id));
    if (now.waitingFor !== waitingFor) showWait(now);
    waitingFor = now.waitingFor;
    draw(now);
    return now.status === 'running' ? undefined : now;
  });
  if (ended.status === 'stopped') process.exitCode = EXIT.failed;
  return ended;
}
