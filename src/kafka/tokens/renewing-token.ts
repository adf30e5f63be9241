import { SECOND } from '../../domain/text/duration.js';
import type { TokenSource } from './token-source.js';

export interface IssuedToken {
  value: string;
  lifeMs: number;
}

/** A JWT's expiry is rounded down to a second, so a token can end this much sooner than its issuer said. */
const ROUNDING_MS = SECOND;
/** A token with this long to live is used while the next one is fetched, so that a slow issuer delays nothing. */
const AMPLE_MS = 15 * SECOND;
/** Every connection needs the token, so an issuer that fails is asked no more often than this. */
const RETRY_MS = SECOND;
/** A new token may be refused as well, and issuers limit or charge for tokens. */
const KEEP_REFUSED_MS = 10 * SECOND;

/** Caches a token and renews it halfway through its life, so that its issuer may be away for the other half. */
export class RenewingToken implements TokenSource {
  private held?: { value: string; issuedAt: number; renewAt: number; expiresAt: number };
  /** The renewal in progress, or one that has just failed. */
  private renewal?: { token: Promise<string>; retryAt: number };

  constructor(
    private readonly issue: () => Promise<IssuedToken>,
    private readonly now: () => number = Date.now,
  ) {}

  async get(): Promise<string> {
    const { held } = this;
    if (!held) return this.renew();
    if (this.now() < held.renewAt) return held.value;
    const renewed = this.renew();
    if (held.expiresAt - this.now() > AMPLE_MS) {
      renewed.catch(() => {});
      return held.value;
    }
    return renewed.catch((error: unknown) => {
      if (this.now() >= held.expiresAt) throw error;
      return held.value;
    });
  }

  refused(): void {
    if (this.held && this.now() - this.held.issuedAt >= KEEP_REFUSED_MS) this.held = undefined;
  }

  private renew(): Promise<string> {
    if (this.renewal && this.now() < this.renewal.retryAt) return this.renewal.token;
    const issuedAt = this.now();
    const token: Promise<string> = this.issue().then(
      ({ value, lifeMs }) => {
        this.held = { value, issuedAt, renewAt: issuedAt + lifeMs / 2, expiresAt: issuedAt + lifeMs - ROUNDING_MS };
        this.renewal = undefined;
        return value;
      },
      (error: unknown) => {
        this.renewal = { token, retryAt: this.now() + RETRY_MS };
        throw error;
      },
    );
    this.renewal = { token, retryAt: Infinity };
    return token;
  }
}
