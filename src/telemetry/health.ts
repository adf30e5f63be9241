/** Returns what is wrong, or nothing if all is well. If it throws, the error's message is the reason. */
type Check = () => string | undefined | void | Promise<string | undefined | void>;

/** The checks behind `/readyz` and `/healthz`. Those routes need no key, so a reason must hold no secret. */
export class Health {
  private readonly readiness = new Map<string, Check>();
  private readonly impairments = new Map<string, Check>();
  private readonly liveness = new Map<string, Check>();

  /** Adds a readiness check: while it fails, so does `/readyz`. It replaces an earlier one of the same name. */
  readyWhen(name: string, check: Check): void {
    this.readiness.set(name, check);
  }

  /** Adds a check for a partial failure. `/readyz` reports it but still passes, so that what works stays in use. */
  unimpairedWhen(name: string, check: Check): void {
    this.impairments.set(name, check);
  }

  /** Adds a liveness check, for what only a restart can fix. While it fails, so do `/healthz` and `/readyz`. */
  aliveWhen(name: string, check: Check): void {
    this.liveness.set(name, check);
  }

  whyNotReady(): Promise<string[]> {
    return reasonsOf([...this.liveness, ...this.readiness]);
  }

  whyImpaired(): Promise<string[]> {
    return reasonsOf([...this.impairments]);
  }

  whyDead(): Promise<string[]> {
    return reasonsOf([...this.liveness]);
  }
}

async function reasonsOf(checks: [string, Check][]): Promise<string[]> {
  const reasons = checks.map(async ([name, check]) => {
    try {
      const reason = await check();
      return reason ? [`${name}: ${reason}`] : [];
    } catch (error) {
      return [`${name}: ${error instanceof Error ? error.message : String(error)}`];
    }
  });
  return (await Promise.all(reasons)).flat();
}
