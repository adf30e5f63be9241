/** Says what is wrong, or nothing if all is well. One that throws has found its error to be what is wrong. */
type Check = () => string | undefined | void | Promise<string | undefined | void>;

/** What `/readyz` and `/healthz` go by. They need no key, so a reason must hold no secret. */
export class Health {
  private readonly readiness = new Map<string, Check>();
  private readonly impairments = new Map<string, Check>();
  private readonly liveness = new Map<string, Check>();

  /** Replaces an earlier check of the same name. */
  readyWhen(name: string, check: Check): void {
    this.readiness.set(name, check);
  }

  /** For what some routes need. `/readyz` names it, but passes, so that the other routes stay in reach. */
  unimpairedWhen(name: string, check: Check): void {
    this.impairments.set(name, check);
  }

  /** For what only a restart mends. */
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
