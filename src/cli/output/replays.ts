import type { CreatedReplay, ReplayPage, ReplayView } from '../../modules/replays/replays.schemas.js';
import { printTable } from './table.js';
import { printNote, print } from './terminal.js';
import { pluralize, formatTime, roughDuration } from './format.js';

export function showReplay({ id, status, matched, queued, skipped }: ReplayView): void {
  const skips = skipped > 0 ? `, ${skipped.toLocaleString('en')} skipped as they had changed` : '';
  print(
    `Replay ${id} is ${status}: ${queued.toLocaleString('en')} of ${pluralize(matched, 'callback')} queued${skips}.`,
  );
  if (status === 'running') printNote(`Follow it with \`callbackd replay --watch ${id}\`, or end it with --stop.`);
}

export function showDryRun({ matched, rewritten, ratePerSecond, sample }: CreatedReplay): void {
  const takes = roughDuration((1000 * matched) / ratePerSecond);
  print(`Dry run: ${pluralize(matched, 'callback')} would be sent again, in ${takes} at ${ratePerSecond} a second.`);
  if (rewritten !== null) {
    print(`${rewritten.toLocaleString('en')} of them would get a new URL.`, rewritten < matched ? 'yellow' : undefined);
  }
  if (sample.length === 0) return;
  print();
  printTable(
    ['TENANT', 'ID', 'URL', 'NEW URL'],
    sample.map(({ tenant, id, url, newUrl }) => [tenant, id, url, newUrl]),
  );
}

export function showReplays({ items }: ReplayPage): void {
  if (items.length === 0) return printNote('There has been no replay.');
  printTable(
    ['CREATED', 'ID', 'STATUS', 'MATCHED', 'QUEUED', 'SKIPPED', 'RATE', 'FILTER'],
    items.map(({ createdAt, id, status, matched, queued, skipped, ratePerSecond, filter }) => {
      const conditions = Object.entries(filter).map(([name, value]) => `${name}=${String(value)}`);
      return [formatTime(createdAt), id, status, matched, queued, skipped, ratePerSecond, conditions.join(' ')];
    }),
  );
}
