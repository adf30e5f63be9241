import type { Attempt, AttemptResult } from '../../domain/callback/attempt.js';
import { type AcceptedCallback, isAccepted, type State } from '../../domain/callback/callback.js';
import { isSealed } from '../../domain/secrets/credentials.js';
import { webhookIdOf } from '../../domain/callback/ids.js';
import { attempted, claimOutlastsAttempt, isExpired, waiting } from '../../domain/callback/lifecycle.js';
import { maskUrl } from '../../domain/secrets/mask.js';
import type { Route } from '../../domain/destination/route.js';
import type { Permit } from '../destinations/permit.js';
import type { Ports } from '../ports.js';
import { SaveQueue } from './save-queue.js';
import type { StateWriter } from './state-writer.js';
import type { Workload } from './workload.js';

/**
 * An attempt that takes longer than this publishes a stand-in: a ticket that is due when the claim lapses. The record
 * that began the attempt can then be committed, and after a crash the stand-in repeats the attempt.
 */
export const SLOW_MS = 2000;
/** A time-out that fires this late means that this process was stalled, so the receiver is not blamed for it. */
const STALL_MS = 2000;
const AFTER_INTERRUPTION_MS = 5000;
const MAX_CONCURRENT_SAVES = 128;
const NO_KEY: AttemptResult = {
  kind: 'interrupted',
  detail: "no key in CALLBACKD_ENCRYPTION_KEY opens this callback's credentials; add the key that they were saved with",
};

export interface Claim {
  callback: AcceptedCallback;
  cause: string;
  route: Route;
  permit: Permit;
  /** When the attempt was due. */
  dueAt: number;
}

/** The result of a claim: the state to save, and the attempt if one was made. */
interface AttemptEnd {
  next: State;
  attempt?: Attempt;
}

/** Sends a claimed callback, saves the result, and publishes the follow-up: a ticket or an outcome. */
export class AttemptRunner {
  private readonly standIns: SaveQueue;
  /**
   * Queues the saves of attempts that timed out. A result that is saved after its claim has lapsed causes a second
   * send, so attempts with a reply skip this queue, and no task in it waits for Kafka.
   */
  private readonly timeOuts: SaveQueue;

  constructor(
    private readonly ports: Pick<Ports, 'clock' | 'directory' | 'observer' | 'sender' | 'store'>,
    private readonly writer: StateWriter,
    private readonly workload: Workload,
  ) {
    this.standIns = new SaveQueue(MAX_CONCURRENT_SAVES, workload);
    this.timeOuts = new SaveQueue(MAX_CONCURRENT_SAVES, workload);
  }

  /** Resolves when the record that began the attempt may be committed: the attempt has ended, or has a stand-in. */
  run(claim: Claim): Promise<void> {
    return new Promise((resolve, reject) => {
      let slow = false;
      const cancel = this.ports.clock.after(SLOW_MS, () => {
        slow = true;
        this.workload.track(completion);
        this.standIns.run(() => this.writer.followUp(claim.callback)).then(resolve, reject);
      });
      const completion = this.send(claim, cancel).then((ending) => this.saveResult(claim, ending, slow));
      completion.then(resolve, reject);
    });
  }

  private async send({ callback, cause, route, permit }: Claim, done: () => void): Promise<AttemptEnd> {
    const { clock, directory, observer, sender, store } = this.ports;
    const { accepted, state } = callback;
    const { policy, traceparent } = accepted;
    const postpone = (ms: number): AttemptEnd => ({
      next: waiting(callback, clock.now() + ms, { cause, now: clock.now() }),
    });
    try {
      let { request } = accepted;
      if (accepted.bodyBytes > 0 && !request.body) request = { ...request, body: await store.body(callback) };
      const ready = await permit.ready();
      const startedAt = clock.now();
      const isOver = isExpired(accepted, startedAt) || directory.isTenantRemoved(accepted);
      if (!ready || isOver || directory.globalPause || !claimOutlastsAttempt(callback, startedAt)) return postpone(0);

      const number = state.attempts + 1;
      const webhookId = webhookIdOf(callback.key);
      permit.sending();
      let result = isSealed(callback)
        ? NO_KEY
        : await sender.send({ route, request, policy, webhookId, attempt: number, traceparent });
      const now = clock.now();
      const durationMs = now - startedAt;
      if (result.kind === 'unreachable' && durationMs > policy.timeout + STALL_MS) {
        result = { kind: 'interrupted', detail: 'this instance stood still during the attempt' };
      }
      permit.release(result, policy.timeout);
      if (result.kind === 'interrupted') {
        observer.interrupted(callback, result.detail);
        return postpone(AFTER_INTERRUPTION_MS);
      }
      const attempt = logEntry({ round: state.round, number, url: maskUrl(route.url), startedAt, durationMs }, result);
      if (state.url !== undefined) attempt.rerouted = true;
      return { attempt, next: attempted(callback, attempt, result, { cause, now }, clock.random()) };
    } finally {
      permit.release();
      done();
    }
  }

  private async saveResult(
    { callback, cause, dueAt }: Claim,
    { next, attempt }: AttemptEnd,
    slow: boolean,
  ): Promise<void> {
    const { observer, store } = this.ports;
    const save = (): Promise<AcceptedCallback | undefined> => this.writer.save(callback, next, attempt);
    const saved = await (slow && attempt?.statusCode === undefined ? this.timeOuts.run(save) : save());
    if (attempt) observer.attempted(saved ?? callback, attempt, attempt.startedAt - dueAt);
    if (saved) {
      await this.writer.followUp(saved);
      // The stand-in carries this cause. If the state kept it, the stand-in would publish the follow-up a second time.
      if (slow) await store.clearCause(saved);
      return;
    }
    if (attempt) await store.logAttempt(callback, attempt);
    const stored = await store.load(callback.key);
    if (stored && isAccepted(stored)) await this.writer.repeatFollowUp(stored, cause);
  }
}

function logEntry(attempt: Attempt, result: Exclude<AttemptResult, { kind: 'interrupted' }>): Attempt {
  if (result.kind !== 'unreachable') {
    attempt.statusCode = result.reply.statusCode;
    attempt.response = result.reply.response;
    if (result.reply.location !== undefined) attempt.location = result.reply.location;
  }
  if (result.kind !== 'acknowledged') {
    attempt.error = result.error;
    attempt.detail = result.detail;
  }
  return attempt;
}
