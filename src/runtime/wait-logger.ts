import type { Logger } from 'pino';

const EVERY_MS = 5000;

/** Logs what the service is waiting for. Each thing is logged once in a few seconds, however many calls wait for it. */
export class WaitLogger {
  private readonly lastAt = new Map<string, number>();

  constructor(
    private readonly logger: Pick<Logger, 'warn'>,
    private readonly explain: (error: unknown) => string,
  ) {}

  waitingFor(what: string, error: unknown): void {
    if (Date.now() - (this.lastAt.get(what) ?? 0) < EVERY_MS) return;
    this.lastAt.set(what, Date.now());
    this.logger.warn({ error: this.explain(error) }, `waiting for ${what}`);
  }
}
