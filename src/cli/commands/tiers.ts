import type { Command } from 'commander';
import type { DestinationList, DestinationView, TiersView } from '../../api/schemas/overview.js';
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
      const [tiers, destinations] = await Promise.all([
        client.get<TiersView>('tiers'),
        client.get<DestinationList>('destinations'),
      ]);
      const failing = destinations.items.filter(({ failures, failingSince }) => failures > 0 || failingSince);
      if (json) return sayJson({ ...tiers, failing });
      showTiers(tiers);
      say();
      showFailing(failing);
    });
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
  const worst = failing.toSorted((a, b) => b.failures + b.deferred - a.failures - a.deferred);
  table(
    ['FAILING', 'TENANT', 'ENDPOINT', 'FOR', 'LAST', 'BREAKER', 'ATTEMPTS', 'FAILED', 'PUT OFF'],
    worst
      .slice(0, MOST_DESTINATIONS)
      .map((destination) => [
        destination.host,
        destination.tenant,
        destination.endpoint,
        destination.failingSince && roughly(Math.max(0, Date.now() - Date.parse(destination.failingSince))),
        lastResult(destination),
        { text: destination.breaker, style: destination.breaker === 'open' ? 'red' : undefined },
        destination.attempts,
        destination.failures,
        destination.deferred,
      ]),
  );
  if (worst.length > MOST_DESTINATIONS) say(`…and ${worst.length - MOST_DESTINATIONS} more, which --json has.`);
}
