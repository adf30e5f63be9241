import type { CallbackPage } from '../../src/modules/callbacks/callbacks.schemas.js';
import type { CreatedReplay } from '../../src/modules/replays/replays.schemas.js';
import { keyOf, webhookIdOf } from '../../src/domain/callback/ids.js';
import { type Cell, printTable } from '../../src/cli/output/table.js';
import { printNote, print } from '../../src/cli/output/terminal.js';
import type { Mongo } from '../../src/mongo/mongo.js';
import { requestOf } from './callbacks.js';
import { median } from './median.js';

const TARGET_MS = 100;
const REPEATS = 9;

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
    'tenant=large&type=refund.succeeded',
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
      return [null, null, null, null, 'FAILED'];
    });
    rows.push([filter || '(none)', ...figures]);
  }
  printTable(['FILTER', 'ITEMS', 'DOCUMENTS READ', 'FIRST MS', 'MEDIAN MS', `≤ ${TARGET_MS} MS`], rows);
}

async function timePage(api: Api, mongo: Mongo, filter: string): Promise<Cell[]> {
  const readBefore = await documentsRead(mongo);
  const times: number[] = [];
  let found = 0;
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const startedAt = performance.now();
    found = (await api<CallbackPage>(`callbacks?${filter}`)).items.length;
    times.push(Math.round(performance.now() - startedAt));
  }
  const read = Math.round(((await documentsRead(mongo)) - readBefore) / REPEATS);
  return [found, read, times[0], median(times), median(times) <= TARGET_MS ? 'met' : 'MISSED'];
}

export async function timeDryRuns(api: Api): Promise<void> {
  for (const rewriteUrl of [undefined, { from: 'https://outage.example', to: 'https://mended.example' }]) {
    const startedAt = performance.now();
    const order = { filter: { tenant: 'outage', status: 'failed' }, rewriteUrl, dryRun: true };
    const { matched } = await api<CreatedReplay>('replays', order);
    const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
    print(`A replay's dry run over ${matched} callbacks, ${rewriteUrl ? 'with' : 'without'} rewriteUrl: ${seconds} s`);
  }
}

async function documentsRead(mongo: Mongo): Promise<number> {
  const status = await mongo.db.admin().serverStatus();
  return Number(status.metrics.queryExecutor.scannedObjects);
}
