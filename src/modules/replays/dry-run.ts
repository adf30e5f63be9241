import { type Callback, isAccepted } from '../../domain/callback/callback.js';
import type { Directory } from '../../domain/ports.js';
import { applyRewrite, type Rewrite, urlOf } from '../../domain/replay/replay.js';
import { addSkip, type SkipCounts, type SkipReason } from '../../domain/replay/skips.js';
import { openCallback, type Sealer } from '../../domain/secrets/credentials.js';
import { secretsInUrl } from '../../domain/secrets/mask.js';
import { countShared } from '../../mongo/replays/pages.js';
import type { Mongo } from '../../mongo/mongo.js';
import { loadAddressed, type Match, stateIdsOf } from '../../mongo/search/replay-matches.js';

interface Parts {
  mongo: Mongo;
  directory: Pick<Directory, 'isTenantRemoved'> & { wasEverRemoved(tenant: string): boolean };
  sealer: Sealer;
}

/**
 * Works out what a replay would do with the callbacks that it matches. Reading a callback's request costs several times
 * as much as reading its state, so the request is read only where the state does not tell enough.
 */
export class DryRun {
  readonly skipReasons: SkipCounts = {};
  /** How many of the callbacks that would be sent would get a new URL. */
  rewritten = 0;
  /** For each running replay that has some of the same callbacks: how many. */
  readonly overlapping = new Map<string, number>();
  /** A prefix with a credential in it can be compared only with a decrypted URL. */
  private readonly needsCredentials: boolean;

  constructor(
    private readonly parts: Parts,
    private readonly rewriteUrl: Rewrite | undefined,
    private readonly runningReplays: string[],
  ) {
    this.needsCredentials = rewriteUrl !== undefined && secretsInUrl(rewriteUrl.from).length > 0;
  }

  async add(matches: Match[]): Promise<void> {
    const { mongo, sealer } = this.parts;
    const [callbacks, shared] = await Promise.all([
      loadAddressed(mongo, matches.filter(this.needsRequest)),
      countShared(mongo, this.runningReplays, stateIdsOf(matches)),
    ]);
    for (const [id, count] of shared) this.overlapping.set(id, (this.overlapping.get(id) ?? 0) + count);

    const now = Date.now();
    for (const match of matches) {
      const callback = callbacks.get(match.key);
      const reason = this.whySkipped(match, callback, now);
      if (reason) {
        addSkip(this.skipReasons, reason);
      } else if (this.rewriteUrl && match.endpoint === undefined) {
        const url = callback
          ? urlOf(this.needsCredentials ? openCallback(callback, sealer) : callback)
          : match.loggedUrl;
        if (applyRewrite(url, this.rewriteUrl) !== undefined) this.rewritten++;
      }
    }
  }

  private whySkipped(match: Match, callback: Callback | undefined, now: number): SkipReason | undefined {
    if (callback && isAccepted(callback) && this.parts.directory.isTenantRemoved(callback.accepted)) {
      return 'tenant_removed';
    }
    return (callback?.accepted?.request.expiresAt ?? match.expiresAt ?? Infinity) <= now ? 'expired' : undefined;
  }

  private readonly needsRequest = ({ format, tenant = '', endpoint, state, loggedUrl }: Match): boolean => {
    if (format === 1 || this.parts.directory.wasEverRemoved(tenant)) return true;
    if (!this.rewriteUrl || endpoint !== undefined) return false;
    // Only a command can have sent an attempt to another URL than the request's.
    return this.needsCredentials || loggedUrl === undefined || state.commands !== undefined;
  };
}
