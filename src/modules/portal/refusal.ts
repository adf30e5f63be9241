import { Problem, type ProblemView } from '../../api/problem.js';

/** The portal's pages translate these codes, so a merchant reads each refusal in their own language. */
const STATUSES = {
  no_session: 401,
  session_expired: 401,
  session_revoked: 401,
  read_only: 403,
  paused_by_platform: 403,
  not_found: 404,
  cannot_resend: 409,
  endpoint_paused: 409,
  too_many_endpoints: 400,
  too_many_calls: 429,
  too_many_tests: 429,
  replay_running: 429,
};
export type RefusalCode = keyof typeof STATUSES;

/** A problem of the portal's API that has a `code`. Its `detail` is for a merchant, and names nothing of `/v1`. */
export class PortalRefusal extends Problem {
  constructor(
    readonly code: RefusalCode,
    detail: string,
    override readonly retryAfterSeconds?: number,
  ) {
    super(STATUSES[code], detail);
  }

  override toJSON(): ProblemView {
    return { ...super.toJSON(), code: this.code };
  }
}

/** For `catch`: replaces a 404 of a service for staff, whose advice is about `/v1`. */
export function asNotFound(what: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof Problem && error.status === 404 ? notFound(what) : error;
  };
}

/** What is hidden from a session gets the same reply as what does not exist. */
export function notFound(what: string): PortalRefusal {
  return new PortalRefusal('not_found', `There is no such ${what}`);
}
