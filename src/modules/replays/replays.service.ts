import type { Callback } from '../../domain/callback/callback.js';
import { filterToMatch, type Replay, type ReplayOptions, applyRewrite, urlOf } from '../../domain/replay/replay.js';
import { newReplayId, type ReplayStore } from '../../mongo/collections/replays.js';

export const MOST_MEMBERS = 1_000_000;
const SAMPLE_SIZE = 5;

export interface StartedReplay {
  replay: Replay;
  /** The newest few that match. */
  sample: Callback[];
  /** How many addresses `rewriteUrl` would change. It takes reading every request, so only a dry run counts them. */
  rewrites?: number;
}

interface StartOptions {
  dryRun: boolean;
  /** A dry run ignores it, so that the real start may have the same one. */
  idempotencyKey?: string;
  now: number;
}

/** `key_reused`: the idempotency key has started a replay with another order. */
type Refusal = 'too_many' | 'key_reused';

/** Stores the list of matching callbacks, so that one that fails or arrives later does not join the replay. */
export async function startReplay(
  store: ReplayStore,
  order: ReplayOptions,
  call: StartOptions,
): Promise<StartedReplay | Refusal> {
  const { dryRun, now } = call;
  const idempotencyKey = dryRun ? undefined : call.idempotencyKey;
  const earlier = idempotencyKey === undefined ? undefined : await store.withIdempotencyKey(idempotencyKey);
  if (earlier) return canonicalText(earlier) === canonicalText(order) ? withSample(store, earlier) : 'key_reused';

  const filter = filterToMatch(order);
  if (await store.matchesMoreThan(filter, MOST_MEMBERS)) return 'too_many';
  const id = newReplayId();
  const countsRewrites = dryRun && order.rewriteUrl !== undefined;
  let sampleKeys: string[] = [];
  let [matched, rewrites, pages] = [0, 0, 0];

  for await (const members of store.match(filter)) {
    const keys = members.map(({ key }) => key);
    if (matched === 0) sampleKeys = keys.slice(0, SAMPLE_SIZE);
    matched += members.length;
    if (!dryRun) await store.addPage(id, pages++, members);
    if (!countsRewrites) continue;
    for (const callback of (await store.load(keys)).values()) {
      if (applyRewrite(urlOf(callback), order.rewriteUrl) !== undefined) rewrites++;
    }
  }

  const status = dryRun ? 'dry_run' : matched === 0 ? 'completed' : 'running';
  const replay: Replay = {
    id,
    status,
    ...order,
    matched,
    queued: 0,
    skipped: 0,
    // Asked after the matching, during which another replay may have both started and ended.
    overlaps: await store.underWaySince(now),
    idempotencyKey,
    sampleKeys,
    createdAt: now,
    finishedAt: status === 'running' ? undefined : now,
  };
  // The sample is read first, while its callbacks still have their old addresses.
  const started = { ...(await withSample(store, replay)), rewrites: countsRewrites ? rewrites : undefined };
  // If a call with the same key was quicker, this one is now a repeat of it.
  return (await store.add(replay)) ? started : startReplay(store, order, call);
}

async function withSample(store: ReplayStore, replay: Replay): Promise<StartedReplay> {
  const { sampleKeys = [] } = replay;
  const callbacks = await store.load(sampleKeys);
  return { replay, sample: sampleKeys.flatMap((key) => callbacks.get(key) ?? []) };
}

/** The same text for two orders that ask for the same. */
function canonicalText({ filter, rewriteUrl, ratePerSecond }: ReplayOptions): string {
  const status = [...new Set(filter.status)].sort();
  return JSON.stringify([{ ...filter, status }, rewriteUrl, ratePerSecond]);
}
