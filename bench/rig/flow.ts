import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { Receivers } from './receivers.js';
import { waitFor, STALLED_AFTER_MS } from './wait.js';

let flows = 0;

export interface FlowOptions {
  count: number;
  bodyBytes?: number;
  /** More fields for each request. */
  fields?: object | ((index: number) => object);
  /**
   * Returns the status for a callback's attempt, counted from 1, or undefined to leave the request hanging. The default
   * is 200.
   */
  answer?: (attempt: number) => number | undefined;
  answerAfterMs?: number;
}

/** A set of similar callbacks: the records that request them, and what their receivers saw. */
export class Flow {
  readonly count: number;
  readonly bodyBytes: number;
  /** How many callbacks were acknowledged, and how many acknowledgements repeated an earlier one. */
  delivered = 0;
  repeats = 0;
  /** How many requests have arrived and are neither answered nor aborted. */
  inFlight = 0;
  /** When each request arrived. */
  readonly arrivals: number[] = [];
  /** The time from producing each callback to its first request, in ms. */
  readonly latencies: number[] = [];
  /** The time from each reply to the next request for the same callback. */
  readonly retries: { attempt: number; afterMs: number }[] = [];

  readonly name = `flow${++flows}`;
  private readonly urlOf: (index: number) => string;
  private readonly attempts: Uint8Array;
  private readonly acknowledged: Uint8Array;
  /** When each callback was produced or, once it has had a request, when that was last answered. */
  private readonly waitsSince: Float64Array;

  constructor(
    receivers: Receivers,
    private readonly options: FlowOptions,
  ) {
    this.count = options.count;
    this.bodyBytes = options.bodyBytes ?? 1024;
    this.attempts = new Uint8Array(this.count);
    this.acknowledged = new Uint8Array(this.count);
    this.waitsSince = new Float64Array(this.count);
    this.urlOf = receivers.route(this.name, (index, response) => this.receive(index, response));
  }

  /** Call this just before producing, because a callback's latency counts from here. */
  records(from: number, to: number): { key: string; value: string }[] {
    const { fields } = this.options;
    const each = this.bodyBytes - '{"data":""}'.length;
    // The bodies are random, so that no store can compress them.
    const data = randomBytes(Math.ceil(((to - from) * each * 3) / 4)).toString('base64');
    this.waitsSince.fill(performance.now(), from, to);
    return Array.from({ length: to - from }, (_, at) => {
      const id = `${this.name}-${from + at}`;
      const more: object | undefined = typeof fields === 'function' ? fields(from + at) : fields;
      const request: { orderingKey?: string; [field: string]: unknown } = {
        id,
        tenant: 'shop',
        reference: `order-${id}`,
        type: 'payment.succeeded',
        ...more,
      };
      const body = { data: data.slice(at * each, (at + 1) * each) };
      return {
        key: request.orderingKey ?? id,
        value: JSON.stringify({ ...request, url: this.urlOf(from + at), body }),
      };
    });
  }

  /** Waits until this many callbacks are delivered, or until deliveries have stalled. */
  async untilDelivered(count = this.count): Promise<void> {
    while (this.delivered < count) {
      const before = this.delivered;
      if (!(await waitFor(() => this.delivered > before, STALLED_AFTER_MS))) return;
    }
  }

  private receive(index: number, response: ServerResponse): void {
    const { answer = () => 200, answerAfterMs } = this.options;
    const attempt = (this.attempts[index] = Math.min(255, this.attempts[index]! + 1));
    const afterMs = performance.now() - this.waitsSince[index]!;
    this.arrivals.push(Date.now());
    if (attempt === 1) this.latencies.push(afterMs);
    else this.retries.push({ attempt, afterMs });
    this.inFlight++;
    response.on('close', () => this.inFlight--);

    const status = answer(attempt);
    if (status === undefined) return;
    if (answerAfterMs) setTimeout(() => this.reply(index, response, status), answerAfterMs);
    else this.reply(index, response, status);
  }

  private reply(index: number, response: ServerResponse, status: number): void {
    this.waitsSince[index] = performance.now();
    response.statusCode = status;
    response.end('ok');
    if (status !== 200) return;
    if (this.acknowledged[index]) this.repeats++;
    else this.delivered++;
    this.acknowledged[index] = 1;
  }
}
