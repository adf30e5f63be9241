import type { CallbackPage } from '../../src/modules/callbacks/callbacks.schemas.js';
import type { CreatedReplay } from '../../src/modules/replays/replays.schemas.js';
import { keyOf, webhookIdOf } from '../../src/domain/callback/ids.js';
import { DAY, HOUR } from '../../src/domain/text/duration.js';
import { type Cell, printTable } from '../../src/cli/output/table.js';
import { printNote, print } from '../../src/cli/output/terminal.js';
import type { Mongo } from '../../src/mongo/mongo.js';
import { median } from '../result.js';
import { requestOf } from './callbacks.js';

const TARGET_MS = 100;
const REPEATS = 9;
const DRY_RUN_REPEATS = 3;
/** A large tenant, with a common type that it never uses. */
const UNUSED_TYPE = 'tenant=large&type=refund.succeeded';

export type Api = <Reply>(path: string, body?: object) => Promise<Reply>;

/** Each looks for what is old or rare as well, which a walk in the order of time would find last. */
function filters(early: number): string[] {
  const { id, tenant, reference } = requestOf(7);
  return [
    '',
    'tenant=large',
    `tenant=${tenant}`,
    'tenant=nobody',
    `reference=${reference}`,
    'type=payment.succeeded',
    'type=dispute.opened',
    'status=delivered',
    'status=failed',
    'status=open',
    'status=cancelled',
    'host=large.example',
    `host=${tenant}.example`,
    'host=large.example:8443',
    `webhookId=${webhookIdOf(keyOf(tenant, id))}`,
    `from=${early}`,
    `to=${early}`,
    `id=${id}&tenant=${tenant}`,
    `id=${id}`,
    `q=${reference}`,
    'tenant=large&status=failed',
    `tenant=outage&status=failed&to=${early}`,
    'tenant=large&type=dispute.opened',
    UNUSED_TYPE,
    'tenant=large&endpoint=orders',
    'tenant=large&endpoint=audit',
    'endpoint=audit',
    'tenant=large&urlHost=large.example',
    'tenant=LARGE',
    `q=${reference?.replace('order-', '')}`,
    `q=${reference?.replace('order-', '')}&tenant=${tenant}`,
    `endedFrom=${Date.now() - HOUR}`,
    `endedTo=${early}`,
    `endedTo=${early}&to=${early}`,
    `status=failed&endedFrom=${Date.now() - DAY}`,
  ];
}

/** Times each filter's first page over HTTP. `early` is a time shortly after the oldest callback's. */
export async function timePages(api: Api, mongo: Mongo, early: number): Promise<void> {
  const rows: Cell[][] = [];
  for (const filter of filters(early)) {
    // One filter that fails must not cost the figures of the others.
    const figures = await timePage(api, mongo, filter).catch((error: unknown) => {
      printNote(String(error));
      process.exitCode = 1;
      return [null, null, null, null, null, 'FAILED'];
    });
    rows.push([filter || '(none)', ...figures]);
  }
  printTable(['FILTER', 'ITEMS', 'KEYS READ', 'DOCUMENTS READ', 'FIRST MS', 'MEDIAN MS', `≤ ${TARGET_MS} MS`], rows);
  const medians = new Map(rows.map((row) => [row[0], Number(row.at(-2))]));
  const others = [...medians].flatMap(([filter, ms]) => (filter === UNUSED_TYPE ? [] : ms));
  printRatio(`${UNUSED_TYPE} against the median filter`, medians.get(UNUSED_TYPE)! / median(others), 5);
}

function printRatio(name: string, ratio: number, atMost: number): void {
  print(`${name}: ${ratio.toFixed(2)} × (at most ${atMost} ×: ${ratio <= atMost ? 'met' : 'MISSED'})`);
}

async function timePage(api: Api, mongo: Mongo, filter: string): Promise<Cell[]> {
  const readBefore = await examined(mongo);
  const times: number[] = [];
  let found = 0;
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const startedAt = performance.now();
    found = (await api<CallbackPage>(`callbacks?${filter}`)).items.length;
    times.push(Math.round(performance.now() - startedAt));
  }
  const read = (await examined(mongo)).map((count, index) => Math.round((count - readBefore[index]!) / REPEATS));
  return [found, ...read, times[0], median(times), median(times) <= TARGET_MS ? 'met' : 'MISSED'];
}

/** Times dry runs without and with `rewriteUrl` in turns, so that a drift in the machine's speed hits both alike. */
export async function timeDryRuns(api: Api, mongo: Mongo): Promise<void> {
  const rewrites = [undefined, { from: 'https://outage.example', to: 'https://mended.example' }];
  const runs = rewrites.map(() => ({ seconds: [] as number[], counts: [] as Cell[] }));
  for (let repeat = 0; repeat < DRY_RUN_REPEATS; repeat++) {
    for (const [index, rewriteUrl] of rewrites.entries()) {
      const [, documentsBefore] = await examined(mongo);
      const startedAt = performance.now();
      const body = { filter: { tenant: 'outage', status: 'failed' }, rewriteUrl, dryRun: true };
      const { matched, rewritten } = await api<CreatedReplay>('replays', body);
      runs[index]!.seconds.push((performance.now() - startedAt) / 1000);
      runs[index]!.counts = [matched, rewritten, (await examined(mongo))[1] - documentsBefore];
    }
  }
  const medians = runs.map(({ seconds }) => median(seconds));
  printTable(
    ['DRY RUN', 'MATCHED', 'REWRITTEN', 'DOCUMENTS READ', 'MEDIAN S'],
    runs.map(({ counts }, index) => [index ? 'with rewriteUrl' : 'without', ...counts, medians[index]!.toFixed(2)]),
  );
  printRatio('A dry run with rewriteUrl against one without', medians[1]! / medians[0]!, 2);
}

/** How many index keys and documents the server has examined since it started. */
async function examined(mongo: Mongo): Promise<[keys: number, documents: number]> {
  const { scanned, scannedObjects } = (await mongo.db.admin().serverStatus()).metrics.queryExecutor;
  return [Number(scanned), Number(scannedObjects)];
}
