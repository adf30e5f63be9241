import type { Command } from 'commander';
import type { DestinationPage, DestinationView } from '../../modules/destinations/destinations.schemas.js';
import type { TiersView } from '../../modules/overview/overview.schemas.js';
import type { PauseView } from '../../modules/pause/pause.schemas.js';
import { Client } from '../client.js';
import { examples, type JsonOption, operatorCommand } from '../options.js';
import { printTable } from '../output/table.js';
import { print, printJson } from '../output/terminal.js';
import { pluralize, lastResult, roughDuration } from '../output/format.js';
import { describePause } from './pause.js';

/** A record that is overdue by less than this is only being worked on. */
const LATE_SECONDS = 5;
const MAX_DESTINATIONS = 10;

export function tiersCommand(): Command {
  return operatorCommand(
    'tiers',
    'what waits, what is overdue, and who is failing',
    'Shows what waits in each topic, what is overdue, and which receivers are failing. ' +
      'Waiting is healthy. Overdue means that callbackd itself is behind.',
  )
    .addHelpText('after', examples('tiers'))
    .action(async ({ json }: JsonOption) => {
      const client = await Client.open();
      const [tiers, failing, pause] = await Promise.all([
        client.get<TiersView>('tiers'),
        failingDestinations(client),
        client.get<PauseView>('pause'),
      ]);
      if (json) return printJson({ ...tiers, failing, pause });
      showTiers(tiers);
      if (pause.paused) print(describePause(pause), 'red');
      print();
      showFailing(failing);
    });
}

/** Returns every destination that is not healthy, worst first, and the healthy ones that have had failures lately. */
async function failingDestinations(client: Client): Promise<DestinationView[]> {
  const all: DestinationView[] = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const { items, next }: DestinationPage = await client.get('destinations', { limit: 1000, cursor });
    all.push(...items);
    cursor = next;
  }
  return all.filter(({ state, failures }) => state !== 'healthy' || failures > 0);
}

function showTiers({ sources, requested, items, commands, workers }: TiersView): void {
  const topics = [
    ...sources.map((source) => ({ ...source, topic: `${source.topic} (source ${source.name})` })),
    requested,
    ...items,
    commands,
  ];
  printTable(
    ['TOPIC', 'WAITING', 'OVERDUE'],
    topics.map(({ topic, waiting, overdueSeconds: seconds }) => [
      topic,
      waiting,
      seconds === null
        ? 'unknown'
        : { text: roughDuration(seconds * 1000), style: seconds < LATE_SECONDS ? 'dim' : 'red' },
    ]),
  );
  print();
  for (const { name, problem } of sources) if (problem) print(`The source ${name} can't be read: ${problem}.`, 'red');
  const worst = Math.max(...topics.map(({ overdueSeconds }) => overdueSeconds ?? 0));
  if (workers === 0) print('No worker is running, so nothing is being sent.', 'red');
  else if (worst >= LATE_SECONDS)
    print(`callbackd is ${roughDuration(worst * 1000)} behind, with ${pluralize(workers, 'worker')}.`, 'red');
  else if (sources.some(({ problem }) => problem)) print(`All else is on time, with ${pluralize(workers, 'worker')}.`);
  else print(`callbackd is on time, with ${pluralize(workers, 'worker')}.`, 'green');
}

function showFailing(failing: DestinationView[]): void {
  if (failing.length === 0) return print('No receiver is failing.');
  printTable(
    ['FAILING', 'TENANT', 'ENDPOINT', 'STATE', 'FOR', 'LAST', 'OPEN', 'ATTEMPTS', 'FAILED'],
    failing
      .slice(0, MAX_DESTINATIONS)
      .map((destination) => [
        destination.host,
        destination.tenant,
        destination.endpoint,
        { text: destination.state, style: destination.state === 'down' ? 'red' : undefined },
        destination.failingSince && roughDuration(Math.max(0, Date.now() - Date.parse(destination.failingSince))),
        lastResult(destination),
        destination.open,
        destination.attempts,
        destination.failures,
      ]),
  );
  if (failing.length > MAX_DESTINATIONS) print(`…and ${failing.length - MAX_DESTINATIONS} more, which --json has.`);
}
