import type { CallbackView, Receipt } from '../api/schemas/callbacks.js';
import type { RejectionPage } from '../api/schemas/rejections.js';
import { isOpen } from '../callback/callback.js';
import { callbackPath, type Client } from './client.js';
import type { JsonOption } from './command.js';
import { EXIT, Failure, unless } from './failure.js';
import { poll } from './poll.js';
import { say, sayJson, statusStyle } from './terminal.js';
import { showAttempt, showSummaries } from './timeline.js';
import { standing } from './words.js';

interface Options extends JsonOption {
  /** The callback as it was before a retry: only what comes after that counts. */
  before?: CallbackView;
}

/** Shows a callback's attempts as they are made, until it ends. Sets the exit code unless it is delivered. */
export async function follow(client: Client, { id, tenant }: Receipt, { json, before }: Options): Promise<void> {
  const firstRound = before ? before.round + (isOpen(before) || before.callbacks ? 0 : 1) : 0;
  let shown = before?.totalAttempts ?? 0;
  let told: string | null | undefined;

  const ended = await poll(async () => {
    const callback = await unless(EXIT.notFound, client.get<CallbackView>(callbackPath(id), { tenant }));
    if (!callback) return refuseIfRejected(client, { id, tenant });
    const { attempts, totalAttempts, waitingFor, nextAttemptAt } = callback;
    if (!json && totalAttempts > shown) attempts.slice(shown - totalAttempts).forEach(showAttempt);
    shown = totalAttempts;
    if (callback.round < firstRound) return undefined;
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

async function refuseIfRejected(client: Client, { id, tenant }: Receipt): Promise<undefined> {
  const { items } = await client.get<RejectionPage>('rejections', { q: id, tenant });
  const rejection = items.find((item) => item.id === id);
  if (rejection) throw new Failure(`${id} was rejected as ${rejection.reason}: ${rejection.message}`);
  return undefined;
}
