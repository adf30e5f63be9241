import type { Receipt } from '../modules/callbacks/callbacks.schemas.js';
import type { RejectionPage, RejectionView } from '../modules/rejections/rejections.schemas.js';
import { isOpen } from '../domain/callback/callback.js';
import type { Client } from './client.js';
import { EXIT, CliError } from './cli-error.js';
import type { JsonOption } from './options.js';
import { showAttempt, showSummaries } from './output/callbacks.js';
import { print, printJson, statusStyle } from './output/terminal.js';
import { describeStatus } from './output/format.js';
import { poll } from './poll.js';

interface Options extends JsonOption {
  /** A retry that has just been issued. Only what happens after it is shown. */
  retry?: { commandId: string; attemptsBefore: number };
  /** The rejections of earlier requests with this id, which are ignored. */
  oldRejections?: RejectionView[];
}

/** Shows a callback's attempts as they are made, until it ends. Sets the exit code unless it is delivered. */
export async function follow(client: Client, { id, tenant }: Receipt, options: Options): Promise<void> {
  const { json, retry, oldRejections = [] } = options;
  let shown = retry?.attemptsBefore ?? 0;
  let lastAwaited: string | null | undefined;

  const ended = await poll(async () => {
    const callback = await client.callback({ id, tenant });
    if (!callback) return throwIfRejected(await rejectionsOf(client, { id, tenant }), oldRejections);
    const { attempts, totalAttempts, waitingFor, nextAttemptAt } = callback;
    if (!json && totalAttempts > shown) attempts.slice(shown - totalAttempts).forEach(showAttempt);
    shown = totalAttempts;
    if (retry && !callback.commands.some(({ commandId }) => commandId === retry.commandId)) return undefined;
    if (!isOpen(callback) && !callback.callbacks?.some(isOpen)) return callback;

    const awaited = callback.blockedBy ?? nextAttemptAt ?? waitingFor;
    if (!json && awaited !== lastAwaited && waitingFor !== 'reply') print(`     ${describeStatus(callback)}`, 'dim');
    lastAwaited = awaited;
    return undefined;
  });

  if (json) printJson(ended);
  else if (ended.callbacks?.length) showSummaries(ended.callbacks);
  else print(`${id} is ${describeStatus(ended)}`, statusStyle(ended.status));
  if (ended.status !== 'delivered') process.exitCode = EXIT.failed;
}

export async function rejectionsOf(client: Client, { id, tenant }: Receipt): Promise<RejectionView[]> {
  const { items } = await client.get<RejectionPage>('rejections', { q: id, tenant });
  return items.filter((item) => item.id === id);
}

function throwIfRejected(rejections: RejectionView[], old: RejectionView[]): undefined {
  const fresh = rejections.find(({ eventId }) => !old.some((rejection) => rejection.eventId === eventId));
  if (fresh) throw new CliError(`${fresh.id} was rejected as ${fresh.reason}: ${fresh.message}`);
  return undefined;
}
