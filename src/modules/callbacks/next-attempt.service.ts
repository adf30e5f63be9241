import { Inject, Injectable } from '@nestjs/common';
import { type Accepted, type AcceptedCallback, isOpen, isParent } from '../../domain/callback/callback.js';
import { EVERY_ENDPOINT } from '../../domain/callback/ids.js';
import { isForOneRound, withoutLapsedUrl } from '../../domain/commands/new-url.js';
import { type DestinationState, stateOfHealth } from '../../domain/destination/health.js';
import type { HttpRoute } from '../../http/route.js';
import type { CallbackFamily, CallbackHistory } from '../../mongo/callbacks/history.js';
import { loadCallbacks } from '../../mongo/callbacks/load.js';
import { healthOf } from '../../mongo/collections/destination-health.js';
import { lanesOf } from '../../mongo/collections/lanes.js';
import { Mongo } from '../../mongo/mongo.js';
import { TenantDirectory } from '../../tenants/directory.js';
import type { CallbackView } from './callbacks.schemas.js';
import { callbackView } from './callbacks.views.js';
import { effectiveState } from './fan-out-state.js';
import { type NextRoute, type Obstacle, obstacleOf, type NextAttempt } from './next-attempt.js';

/**
 * Works out where a callback goes next and what holds it up. Its stored state can't say: a worker looks at a waiting
 * callback only when it is due, and its endpoint may have moved or been paused long before.
 */
@Injectable()
export class NextAttemptService {
  constructor(
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(TenantDirectory) private readonly directory: TenantDirectory,
  ) {}

  /** The API's view of the callback, with what it waits for and where it goes next. */
  async view(history: CallbackHistory): Promise<CallbackView> {
    return callbackView(history, await this.of(history));
  }

  async of(family: CallbackFamily): Promise<NextAttempt> {
    if (isParent(family.callback.state)) return this.ofFanOut(family);
    const callback = withoutLapsedUrl(family.callback, this.directory);
    const route = this.routeOf(callback);
    const next = route && this.describe(route, callback);
    if (!isOpen(callback.state)) return { route: next };

    const [behind, destination] = await Promise.all([this.laneHolder(callback), route && this.stateOf(route)]);
    const registration = this.registrationObstacle(callback.accepted);
    const blockedBy = obstacleOf(callback, { registration, isBehindAnother: behind !== undefined, destination });
    return { route: next, blockedBy, behind };
  }

  /** Gives only an obstacle that all of the fan-out's callbacks share. */
  private ofFanOut(family: CallbackFamily): NextAttempt {
    const hosts = new Map<string, string>();
    for (const child of family.children) {
      const route = isOpen(child.state) && this.routeOf(withoutLapsedUrl(child, this.directory));
      if (route) hosts.set(child.key, route.host);
    }
    const isWaiting = isOpen(effectiveState(family));
    return { hosts, blockedBy: isWaiting ? this.registrationObstacle(family.callback.accepted) : undefined };
  }

  private routeOf({ accepted, state }: AcceptedCallback): HttpRoute | undefined {
    if (state.erased || this.directory.isTenantRemoved(accepted)) return undefined;
    return this.directory.route(accepted.request, state.url);
  }

  private describe({ url, host, moved }: HttpRoute, callback: AcceptedCallback): NextRoute {
    const usual = callback.state.url === undefined ? undefined : this.directory.route(callback.accepted.request);
    return { url, host, withCredentials: !moved, replaces: usual && { url: usual.url, once: isForOneRound(callback) } };
  }

  private registrationObstacle(accepted: Accepted): Obstacle | undefined {
    const { directory } = this;
    const { request } = accepted;
    if (directory.isTenantRemoved(accepted)) return 'tenant_removed';
    if (request.endpoint !== EVERY_ENDPOINT && !directory.route(request)) return 'endpoint_removed';
    return directory.whyPaused(request);
  }

  /** The id of another callback that has the turn in this one's lane. */
  private async laneHolder({ key, accepted: { lane }, state }: AcceptedCallback): Promise<string | undefined> {
    if (!lane || state.parked !== 'lane') return undefined;
    const holder = (await lanesOf(this.mongo).findOne({ _id: lane.name }))?.holder.key;
    if (holder === undefined || holder === key) return undefined;
    return (await loadCallbacks(this.mongo, [holder])).get(holder)?.accepted?.request.id;
  }

  private async stateOf({ destination }: HttpRoute): Promise<DestinationState | undefined> {
    const stored = await healthOf(this.mongo).findOne({ _id: destination });
    return stored ? stateOfHealth(stored.health, Date.now()) : undefined;
  }
}
