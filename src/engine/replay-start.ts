import type { Callback } from '../callback/callback.js';
import { type Member, type Replay, rewritten, urlOf } from '../callback/replay.js';
import { newReplayId, type ReplayStore } from '../store/replays.js';

export const MOST_MEMBERS = 1_000_000;
const SAMPLE_SIZE = 5;

export interface Started {
  replay: Replay;
  /** The newest few that match. */
  sample: Callback[];
  /** How many addresses `rewriteUrl` would change. It takes reading every request, so only a dry run counts them. */
  rewrites?: number;
}

/**
 * Writes down which callbacks match, so that what fails or arrives later does not join the replay. Nothing if there
 * are too many.
 */
export async function startReplay(
  store: ReplayStore,
  { dryRun, ...order }: Pick<Replay, 'filter' | 'rewriteUrl' | 'ratePerSecond'> & { dryRun: boolean },
  now: number,
): Promise<Started | undefined> {
  if (await store.matchesMoreThan(order.filter, MOST_MEMBERS)) return undefined;
  const id = newReplayId();
  const countsRewrites = dryRun && order.rewriteUrl !== undefined;
  let sample: Callback[] = [];
  let [matched, rewrites, pages] = [0, 0, 0];

  for await (const members of store.match(order.filter)) {
    if (matched === 0) sample = await inOrder(store, members.slice(0, SAMPLE_SIZE));
    matched += members.length;
    if (!dryRun) await store.addPage(id, pages++, members);
    if (!countsRewrites) continue;
    for (const callback of (await store.load(members)).values()) {
      if (rewritten(urlOf(callback), order.rewriteUrl) !== undefined) rewrites++;
    }
  }

  const status = dryRun ? 'dry_run' : matched === 0 ? 'completed' : 'running';
  const finishedAt = status === 'running' ? undefined : now;
  const replay: Replay = { id, status, ...order, matched, queued: 0, skipped: 0, createdAt: now, finishedAt };
  await store.add(replay);
  return { replay, sample, rewrites: countsRewrites ? rewrites : undefined };
}

async function inOrder(store: ReplayStore, members: Member[]): Promise<Callback[]> {
  const callbacks = await store.load(members);
  return members.flatMap(({ key }) => callbacks.get(key) ?? []);
}
