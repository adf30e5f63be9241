import type { CreatedReplay, ReplayPage, ReplayProgress, ReplayView } from '../../modules/replays/replays.schemas.js';
import { printTable } from './table.js';
import { printNote, print } from './terminal.js';
import { pluralize, formatTime, roughDuration } from './format.js';
import type { SkipReason } from '../../domain/replay/skips.js';

const SKIPS: Record<SkipReason, string> = {
  expired: 'past their expiresAt',
  tenant_removed: 'of a tenant that was removed',
  erased: 'erased, or past their retention',
  other_replay: 'sent by another replay',
  changed: 'sent or cancelled meanwhile',
  key_lost: 'with credentials that no encryption key opens',
};

const WAITS: Record<NonNullable<ReplayProgress['waitingFor']>, string> = {
  worker: 'It waits for a worker: none is running.',
  kafka: 'It waits for Kafka: the workers run, but cannot queue its retries.',
  resume: 'Its callbacks wait until sending is resumed.',
  destination: 'Its callbacks wait for their destination, which is down or at a limit.',
  lane: 'Its callbacks wait for earlier ones with the same ordering key.',
};

function describeSkips({ skipReasons }: ReplayView): string {
  const counts = Object.entries(skipReasons) as [SkipReason, number][];
  return counts.map(([reason, count]) => `${count.toLocaleString('en')} ${SKIPS[reason]}`).join('; ');
}

export function showWait({ waitingFor }: ReplayProgress): void {
  if (waitingFor) printNote(WAITS[waitingFor]);
}

export function showReplay(replay: ReplayView): void {
  const { id, status, matched, queued, skipped } = replay;
  const reasons = describeSkips(replay);
  const skips = skipped > 0 ? `, ${skipped.toLocaleString('en')} skipped${reasons && ` (${reasons})`}` : '';
  print(
    `Replay ${id} is ${status}: ${queued.toLocaleString('en')} of ${pluralize(matched, 'callback')} queued${skips}.`,
  );
  if (status === 'running') printNote(`Follow it with \`callbackd replay --watch ${id}\`, or end it with --stop.`);
}

export function showDryRun(dryRun: CreatedReplay): void {
  const { id, matched, skipped, rewritten, overlapping, ratePerSecond, sample } = dryRun;
  const sent = matched - skipped;
  const takes = roughDuration((1000 * sent) / ratePerSecond);
  print(`Dry run: ${pluralize(sent, 'callback')} would be sent again, in ${takes} at ${ratePerSecond} a second.`);
  if (rewritten !== null) {
    print(`${rewritten.toLocaleString('en')} of them would get a new URL.`, rewritten < sent ? 'yellow' : undefined);
  }
  if (skipped > 0) print(`${skipped.toLocaleString('en')} more would be skipped: ${describeSkips(dryRun)}.`, 'yellow');
  for (const other of overlapping ?? []) {
    print(
      `Replay ${other.id} is running, and has ${other.shared.toLocaleString('en')} of them. Each is sent once.`,
      'yellow',
    );
  }
  if (sent > 0) printNote(`To send no more than these, write --replay ${id} in place of --dry-run.`);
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
