import { type Command, InvalidArgumentError, Option } from 'commander';
import { ENDED_STATUSES, OPEN_STATUSES } from '../domain/callback/callback.js';
import { parseDuration } from '../domain/text/duration.js';
import { nonEmpty } from './options.js';

const NAMES = [
  'tenant',
  'reference',
  'type',
  'status',
  'endpoint',
  'host',
  'urlHost',
  'webhookId',
  'from',
  'to',
  'endedFrom',
  'endedTo',
  'replay',
] as const;
type Filter = Partial<Record<(typeof NAMES)[number], string>>;
export type FilterOptions = Filter & { since?: string; endedSince?: string };

/** Adds the options that `list` and `replay` share. */
export function withFilter(command: Command, defaultStatus?: string): Command {
  const statuses = [...OPEN_STATUSES, ...ENDED_STATUSES].join(', ');
  return command
    .option('-t, --tenant <tenant>', "this merchant's; without it, every tenant's", nonEmpty)
    .option('-r, --reference <reference>', 'with this order number', nonEmpty)
    .option('--type <type>', 'of this kind of event', nonEmpty)
    .option('-s, --status <statuses>', `comma-separated, of ${statuses}`, nonEmpty, defaultStatus)
    .option('-e, --endpoint <name>', 'that go to this registered endpoint', nonEmpty)
    .option('--host <host>', 'that go to this host', nonEmpty)
    .option('--url-host <host>', 'with a URL of their own at exactly this host and port', nonEmpty)
    .option('--webhook-id <id>', 'with this webhook-id header', nonEmpty)
    .option('--from <time>', 'requested at or after this time, such as 2026-03-01T10:00:00Z', nonEmpty)
    .option('--to <time>', 'requested before this time', nonEmpty)
    .addOption(new Option('--since <duration>', 'requested in the last 30m, 2h, 7d…').argParser(ago).conflicts('from'))
    .option('--ended-from <time>', 'ended at or after this time', nonEmpty)
    .option('--ended-to <time>', 'ended before this time', nonEmpty)
    .addOption(
      new Option('--ended-since <duration>', 'ended in the last 30m, 2h, 7d…').argParser(ago).conflicts('endedFrom'),
    )
    .option('--replay <id>', 'that this replay or dry run matched', nonEmpty);
}

export function hasFilter(command: Command): boolean {
  return [...NAMES, 'since', 'endedSince'].some((name) => command.getOptionValueSource(name) === 'cli');
}

export function filterOf(options: FilterOptions): Filter {
  return {
    ...Object.fromEntries(NAMES.map((name) => [name, options[name]])),
    from: options.since ?? options.from,
    endedFrom: options.endedSince ?? options.endedFrom,
  };
}

function ago(text: string): string {
  const ms = parseDuration(text) ?? 0;
  if (ms <= 0) throw new InvalidArgumentError('Write a duration with its unit, such as 30m, 2h or 7d.');
  return new Date(Math.max(0, Date.now() - ms)).toISOString();
}
