import type { AttemptResult } from '../../../src/domain/callback/attempt.js';
import { requestIdOf, WEBHOOK_ID_PREFIX } from '../../../src/domain/callback/ids.js';
import type { Delivery } from '../../../src/domain/ports.js';
import type { Seen } from '../../support/guarantees/judge.js';
import type { World } from '../world.js';
import type { Process } from './process.js';

/** A status, or what happens in place of a reply. */
export type Answer = number | 'hang' | 'refuse';

/** How a receiver treats one callback: it gives these answers in order, and then 200. */
export interface Script {
  answers: Answer[];
  delayMs: number;
}

const TIMED_OUT: AttemptResult = { kind: 'unreachable', error: 'timeout', detail: 'no reply in time' };

function resultOf(answer: Answer): AttemptResult {
  if (answer === 'hang') return TIMED_OUT;
  if (answer === 'refuse') return { kind: 'unreachable', error: 'connection_refused', detail: 'nobody listens' };
  const reply = { statusCode: answer, response: '' };
  return answer === 200 ? { kind: 'acknowledged', reply } : { kind: 'refused', reply, error: 'bad_status', detail: '' };
}

/** A model of the network and of all receivers. */
export class Receivers {
  /** The scripts, by request id. */
  readonly scripts = new Map<string, Script>();
  readonly outages: { tenant: string; from: number; to: number; answer: Answer }[] = [];
  private readonly counts = new Map<string, number>();

  /** For each destination with a quota: the second that is being counted, and its count. */
  private readonly quotas = new Map<string, [second: number, count: number]>();

  constructor(private readonly world: World) {}

  private isOverloaded({ tenant, destination }: Delivery['route']) {
    const { takesPerSecond } = this.world.history.tenants[tenant] ?? {};
    if (!takesPerSecond) return false;
    const second = Math.floor(this.world.time.now / 1000);
    const [counted, count] = this.quotas.get(destination) ?? [];
    this.quotas.set(destination, [second, counted === second ? count! + 1 : 1]);
    return counted === second && count! >= takesPerSecond;
  }

  send(process: Process, { request, route, policy, webhookId, attempt }: Delivery): Promise<AttemptResult> {
    const { chance, faults, history, store, time } = this.world;
    if (faults.interrupts()) return Promise.resolve({ kind: 'interrupted', detail: 'no socket is left' });
    const at = time.now;
    const { answers, delayMs } = this.scripts.get(requestIdOf(request.id))!;
    const count = this.counts.get(webhookId) ?? 0;
    const outage = this.outages.find(({ tenant, from, to }) => tenant === route.tenant && from <= at && at < to);
    const refusal = outage?.answer ?? (this.isOverloaded(route) ? 429 : undefined);
    if (!refusal) this.counts.set(webhookId, count + 1);
    const answer = refusal ?? answers[count] ?? 200;
    const durationMs =
      answer === 'hang' ? policy.timeout : refusal ? 1 : chance.between(Math.ceil(delayMs / 2), delayMs);

    const seen: Seen = {
      at,
      answeredAt: answer === 'hang' ? undefined : at + durationMs,
      status: typeof answer === 'number' ? answer : undefined,
      headers: { 'webhook-id': webhookId, 'callbackd-attempt': attempt },
      text: String(request.body),
      instance: process.name,
      destination: route.destination,
      host: route.host,
      sentTo: route.url,
      round: store.callbacks.get(webhookId.slice(WEBHOOK_ID_PREFIX.length))?.state.round ?? 1,
    };
    if (!process.dead) history.received.push(seen);
    return new Promise((resolve) =>
      process.clock.after(durationMs, () => {
        // After a stall, the timer may fire before the reply is read.
        resolve(time.now > at + policy.timeout && chance.of(0.5) ? TIMED_OUT : resultOf(answer));
      }),
    );
  }
}
