/** The exit codes, which scripts can branch on. */
export const EXIT = {
  failed: 1,
  usage: 2,
  notFound: 3,
  conflict: 4,
  unavailable: 5,
  denied: 6,
} as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export const EXIT_HELP = `
Exit codes:
  0  done
  ${EXIT.failed}  it ran, and the result is bad: not delivered, or a check failed
  ${EXIT.usage}  a flag, a setting or a request is wrong
  ${EXIT.notFound}  no such callback or replay
  ${EXIT.conflict}  the callback's state forbids it
  ${EXIT.unavailable}  the service, Kafka or MongoDB is unavailable
  ${EXIT.denied}  the API key is missing, wrong or too weak`;

/** Ends a command with a message for its user, and no stack trace. */
export class CliError extends Error {
  constructor(
    message: string,
    readonly exitCode: ExitCode = EXIT.failed,
    /** The `code` of the API's problem, if it had one. */
    readonly code?: string,
  ) {
    super(message);
  }
}
