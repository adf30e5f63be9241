import type { CallbackView, Receipt } from '../modules/callbacks/callbacks.schemas.js';
import type { RejectionPage, RejectionView } from '../modules/rejections/rejections.schemas.js';
import { isOpen } from '../domain/callback/callback.js';
import type { Client } from './client.js';
import { EXIT, CliError } from './cli-error.js';
import type { JsonOption } from './options.js';
import { showAttempt, showSummaries } from './output/callbacks.js';
import { say, sayJson, statusStyle } from './output/terminal.js';
import { standing } from './output/words.js';
import { poll } from './poll.js';

interface Options extends JsonOption {
  /** The callback as it was before a retry: only what comes after that counts. */
  before?: CallbackView;
  /** Those of earlier requests with this id. */
  oldRejections?: RejectionView[];
}

/** Shows a callback's attempts as they are made, until it ends. Sets the exit code unless it is delivered. */
export async function follow(client: Client, { id, tenant }: Receipt, options: Options): Promise<void> {
  const { json, before, oldRejections = [] } = options;
  let shown = before?.totalAttempts ?? 0;
  let told: string | null | undefined;

  const ended = await poll(async () => {
    const callback = await client.callback({ id, tenant });
    if (!callback) return refuseIfRejected(await rejectionsOf(client, { id, tenant }), oldRejections);
    const { attempts, totalAttempts, waitingFor, nextAttemptAt } = callback;
    if (!json && totalAttempts > shown) attempts.slice(shown - totalAttempts).forEach(showAttempt);
    shown = totalAttempts;
    if (before && !hasBegunAgain(before, callback)) return undefined;
    if (!isOpen(callback) && !callback.callbacks?.some(isOpen)) return callback;

    const awaited = nextAttemptAt ?? waitingFor;
    if (!json && awaited !== told && waitingFor !== 'reply') say(`     ${standing(callback)}`, 'dim');
    told = awaited;
    return undefined;
  });

  if (json) sayJson(ended);
  else if (ended.callbacks?.length) showSummaries(ended.callbacks);
  else say(`${id} is ${standing(ended)}`, statusStyle(ended.status));
  if (ended.status !== 'delivered') process.exitCode = EXIT.failed;
}

/** A retry gives each ended callback a new round, and may still be on its way to a worker. */
function hasBegunAgain(before: CallbackView, now: CallbackView): boolean {
  const rounds = new Map((now.callbacks ?? [now]).map(({ id, round }) => [id, round]));
  return (before.callbacks ?? [before]).every(
    (old) => isOpen(old) || old.erased || (rounds.get(old.id) ?? Infinity) > old.round,
  );
}

export async function rejectionsOf(client: Client, { id, tenant }: Receipt): Promise<RejectionView[]> {
  const { items } = await client.get<RejectionPage>('rejections', { q: id, tenant });
  return items.filter((item) => item.id === id);
}

function refuseIfRejected(rejections: RejectionView[], old: RejectionView[]): undefined {
  const fresh = rejections.find(({ eventId }) => !old.some((rejection) => rejection.eventId === eventId));
  if (fresh) throw new CliError(`${fresh.id} was rejected as ${fresh.reason}: ${fresh.message}`);
  return undefined;
}
