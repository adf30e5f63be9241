import { withTimeout } from '../../runtime/with-timeout.js';

const ANSWER_WITHIN_MS = 3000;
const FRESH_FOR_MS = 1000;
/** Longer than the console's polling takes, so that an open console hears of a lasting outage without a wait. */
const FAILURE_KEPT_FOR_MS = 6000;

/** Runs a check of one server for any number of callers: one at a time, and at most once a second. */
export class SharedProbe {
  private latest = { at: -Infinity, problem: undefined as string | undefined };
  private running: Promise<string | undefined> | undefined;

  /** `check` resolves with what is wrong, if anything is. */
  constructor(private readonly check: () => Promise<string | undefined>) {}

  async problem(): Promise<string | undefined> {
    const { at, problem } = this.latest;
    const ageMs = Date.now() - at;
    if (ageMs < FRESH_FOR_MS) return problem;
    this.running ??= this.run();
    return problem !== undefined && ageMs < FAILURE_KEPT_FOR_MS ? problem : this.running;
  }

  private async run(): Promise<string | undefined> {
    const problem = await withTimeout(ANSWER_WITHIN_MS, this.check()).catch(
      () => `no answer within ${ANSWER_WITHIN_MS / 1000} s`,
    );
    [this.latest, this.running] = [{ at: Date.now(), problem }, undefined];
    return problem;
  }
}
