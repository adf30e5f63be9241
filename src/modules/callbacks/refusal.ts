import { Problem, type ProblemView } from '../../api/problem.js';

/** Why a command is refused, and the status of the reply. */
const STATUSES = {
  already_delivered: 409,
  already_cancelled: 409,
  already_ended: 409,
  changed: 409,
  erased: 409,
  unrouted: 409,
  expired: 409,
  past_retention: 409,
  tenant_removed: 409,
  endpoint_removed: 409,
  url_for_fan_out: 409,
  key_reused: 409,
  after_expiry: 409,
  in_the_past: 400,
  too_far_ahead: 400,
  unknown_secret: 400,
  host_not_allowed: 400,
} as const;
export type RefusalCode = keyof typeof STATUSES;

/** A command that is refused. Its code lets a screen say why in its own words. */
export class Refusal extends Problem {
  /** With `field`, `detail` continues a sentence that starts with that field's name. */
  constructor(
    readonly code: RefusalCode,
    detail: string,
    field?: string,
  ) {
    super(STATUSES[code], field ? `${field}: ${detail}` : detail, field ? [{ field, detail }] : undefined);
  }

  override toJSON(): ProblemView {
    return { ...super.toJSON(), code: this.code };
  }
}
