import type { CreatedReplay, ReplayPage, ReplayView } from '../../modules/replays/replays.schemas.js';
import { table } from './table.js';
import { note, say } from './terminal.js';
import { counted, moment, roughly } from './words.js';

export function showReplay({ id, status, matched, queued, skipped }: ReplayView): void {
  const skips = skipped > 0 ? `, ${skipped.toLocaleString('en')} skipped as they had changed` : '';
  say(`Replay ${id} is ${status}: ${queued.toLocaleString('en')} of ${counted(matched, 'callback')} queued${skips}.`);
  if (status === 'running') note(`Follow it with \`callbackd replay --watch ${id}\`, or end it with --stop.`);
}

export function showDryRun({ matched, rewritten, ratePerSecond, sample }: CreatedReplay): void {
  const takes = roughly((1000 * matched) / ratePerSecond);
  say(`Dry run: ${counted(matched, 'callback')} would be sent again, in ${takes} at ${ratePerSecond} a second.`);
  if (rewritten !== null) {
    say(`${rewritten.toLocaleString('en')} of them would get a new URL.`, rewritten < matched ? 'yellow' : undefined);
  }
  if (sample.length === 0) return;
  say();
  table(
    ['TENANT', 'ID', 'URL', 'NEW URL'],
    sample.map(({ tenant, id, url, newUrl }) => [tenant, id, url, newUrl]),
  );
}

export function showReplays({ items }: ReplayPage): void {
  if (items.length === 0) return note('There has been no replay.');
  table(
    ['CREATED', 'ID', 'STATUS', 'MATCHED', 'QUEUED', 'SKIPPED', 'RATE', 'FILTER'],
    items.map(({ createdAt, id, status, matched, queued, skipped, ratePerSecond, filter }) => {
      const terms = Object.entries(filter).map(([name, value]) => `${name}=${String(value)}`);
      return [moment(createdAt), id, status, matched, queued, skipped, ratePerSecond, terms.join(' ')];
    }),
  );
}
