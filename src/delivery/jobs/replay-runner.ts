import type { Command } from '../../domain/callback/input.js';
import type { Clock, Directory } from '../../domain/ports.js';
import { type Replay, replayCommand } from '../../domain/replay/replay.js';
import { sleep } from '../../runtime/clock.js';
import { repeat } from '../../runtime/repeat.js';
import type { ReplayStore } from '../../mongo/replays/store.js';
import { addSkip } from '../../domain/replay/skips.js';

const POLL_MS = 1000;
const SLICE_MS = 100;

interface Parts {
  store: ReplayStore;
  directory: Pick<Directory, 'isTenantRemoved'>;
  /** Puts them on the API's own topic. May reject. */
  submit(commands: Command[]): Promise<void>;
  /** Whether the replay with this id is this worker's to run. */
  mayRun: (id: string) => boolean;
  clock: Clock;
  onError: (error: unknown) => void;
}

/** Runs every replay that is under way, for as long as it may. Returns a way to stop looking for more. */
export function runReplays(parts: Parts): () => void {
  const { store, mayRun, clock, onError } = parts;
  const active = new Set<string>();

  async function startNew(): Promise<void> {
    for (const replay of await store.running()) {
      if (active.has(replay.id) || !mayRun(replay.id)) continue;
      active.add(replay.id);
      void run(parts, replay)
        .catch(onError)
        .finally(() => active.delete(replay.id));
    }
  }

  return repeat(clock, POLL_MS, startNew, onError);
}

/**
 * Each slice is counted before it is sent, on the condition that nothing has changed. So `queued` is final the moment a
 * replay is stopped, and of two runners one gives up.
 */
async function run(parts: Parts, replay: Replay): Promise<void> {
  const { store, directory, mayRun, clock } = parts;
  if (replay.keyLost) {
    await store.end(replay.id, 'stopped');
    throw new Error(`${replay.id} was stopped: no key in CALLBACKD_ENCRYPTION_KEY opens its addresses; start it again`);
  }
  const gapMs = 1000 / replay.ratePerSecond;
  const sliceSize = Math.max(1, Math.floor(SLICE_MS / gapMs));
  let nextAt = clock.now();

  for (;;) {
    const { unsent = [] } = replay;
    if (unsent.length > 0) await parts.submit(unsent);
    const members = await store.nextMembers(replay, sliceSize);
    if (members.length === 0) return store.end(replay.id, 'completed');

    // Time that was lost is not made up for with a burst.
    nextAt = Math.max(nextAt + unsent.length * gapMs, clock.now() - SLICE_MS);
    while (mayRun(replay.id) && clock.now() < nextAt) await sleep(clock, Math.min(nextAt - clock.now(), POLL_MS));
    if (!mayRun(replay.id)) return;

    const callbacks = await store.load(members.map(({ key }) => key));
    const commands: Command[] = [];
    const skipReasons = { ...replay.skipReasons };
    for (const member of members) {
      const callback = callbacks.get(member.key);
      const isRemoved = callback?.accepted && directory.isTenantRemoved(callback.accepted);
      const result = isRemoved ? 'tenant_removed' : replayCommand(replay, member, callback, clock.now());
      if (typeof result === 'string') addSkip(skipReasons, result);
      else commands.push(result);
    }
    const [queued, skipped] = [replay.queued + commands.length, replay.skipped + members.length - commands.length];
    const next = { ...replay, queued, skipped, skipReasons, unsent: commands, advancedAt: clock.now() };
    if (!(await store.advance(replay, next))) return;
    replay = next;
  }
}
