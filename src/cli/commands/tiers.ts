import type { Command } from 'commander';
import type { DestinationPage, DestinationView } from '../../modules/destinations/destinations.schemas.js';
import type { TiersView } from '../../modules/overview/overview.schemas.js';
import { Client } from '../client.js';
import { examples, type JsonOption, operatorCommand } from '../options.js';
import { table } from '../output/table.js';
import { say, sayJson } from '../output/terminal.js';
import { counted, lastResult, roughly } from '../output/words.js';

/** Below this, a record is merely being worked on. */
const LATE_SECONDS = 5;
const MOST_DESTINATIONS = 10;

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
      const [tiers, failing] = await Promise.all([client.get<TiersView>('tiers'), failingDestinations(client)]);
      if (json) return sayJson({ ...tiers, failing });
      showTiers(tiers);
      say();
      showFailing(failing);
    });
}

/** Every one that is unwell, worst first, and the healthy ones that have had failures lately. */
async function failingDestinations(client: Client): Promise<DestinationView[]> {
  const all: DestinationView[] = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const { items, next }: DestinationPage = await client.get('destinations', { limit: 1000, cursor });
    all.push(...items);
    cursor = next;
  }
  return all.filter(({ state, failures }) => state !== 'healthy' || failures > 0);
}

function showTiers({ requested, items, commands, workers }: TiersView): void {
  const topics = [requested, ...items, commands];
  table(
    ['TOPIC', 'WAITING', 'OVERDUE'],
    topics.map(({ topic, waiting, overdueSeconds: seconds }) => [
      topic,
      waiting,
      seconds === null ? 'unknown' : { text: roughly(seconds * 1000), style: seconds < LATE_SECONDS ? 'dim' : 'red' },
    ]),
  );
  say();
  const worst = Math.max(...topics.map(({ overdueSeconds }) => overdueSeconds ?? 0));
  if (workers === 0) say('No worker is running, so nothing is being sent.', 'red');
  else if (worst >= LATE_SECONDS)
    say(`callbackd is ${roughly(worst * 1000)} behind, with ${counted(workers, 'worker')}.`, 'red');
  else say(`callbackd is on time, with ${counted(workers, 'worker')}.`, 'green');
}

function showFailing(failing: DestinationView[]): void {
  if (failing.length === 0) return say('No receiver is failing.');
  table(
    ['FAILING', 'TENANT', 'ENDPOINT', 'STATE', 'FOR', 'LAST', 'OPEN', 'ATTEMPTS', 'FAILED'],
    failing
      .slice(0, MOST_DESTINATIONS)
      .map((destination) => [
        destination.host,
        destination.tenant,
        destination.endpoint,
        { text: destination.state, style: destination.state === 'down' ? 'red' : undefined },
        destination.failingSince && roughly(Math.max(0, Date.now() - Date.parse(destination.failingSince))),
        lastResult(destination),
        destination.open,
        destination.attempts,
        destination.failures,
      ]),
  );
  if (failing.length > MOST_DESTINATIONS) say(`…and ${failing.length - MOST_DESTINATIONS} more, which --json has.`);
}
