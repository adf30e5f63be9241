import type { ProblemView } from './types.js';

/** An API call failed. `status` is 0 if there was no reply. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly fields: NonNullable<ProblemView['errors']> = [],
    readonly code?: string,
  ) {
    super(message);
  }
}
