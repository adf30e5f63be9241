/** The result of one of `doctor`'s checks. It holds no secret. */
export interface Finding {
  check: string;
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  /** How to fix the problem, unless the status is `ok`. */
  fix?: string;
}
