import { type DestinationStream, type Logger, pino, symbols } from 'pino';
import { isoTime } from '../domain/text/iso-time.js';
import type { Settings } from '../config/settings.js';

const MIB = 1024 * 1024;

/** JSON lines, on standard output unless told otherwise. */
export function createLogger(
  { logLevel }: Pick<Settings, 'logLevel'>,
  destination: DestinationStream = standardOutput(),
): Logger {
  return pino(
    {
      level: logLevel,
      base: undefined,
      timestamp: () => `,"time":"${isoTime(Date.now())}"`,
      formatters: { level: (level) => ({ level }) },
      // Only the stack is logged. A driver's error also carries its call's documents, with bodies and credentials.
      serializers: {
        err: (error: unknown) => (error instanceof Error ? (error.stack ?? error.message) : String(error)),
      },
    },
    destination,
  );
}

/** Writes the same as `logger.info(fields, message)` at a third of the cost, for the line that every attempt logs. */
export function fastInfo(logger: Logger, fields: Record<string, string | number | undefined>, message: string): void {
  if (!logger.isLevelEnabled('info')) return;
  const destination = Reflect.get(logger, symbols.streamSym) as DestinationStream;
  const members = JSON.stringify(fields).slice(1, -1);
  destination.write(`{"level":"info","time":"${isoTime(Date.now())}",${members},"msg":"${message}"}\n`);
}

/**
 * Writes once per iteration of the event loop, and never blocks: if nobody reads the output, lines beyond 32 MiB are
 * dropped and callbacks keep going out.
 */
function standardOutput(): DestinationStream {
  const output = pino.destination({ dest: 1, sync: false, maxWrite: MIB, maxLength: 32 * MIB });
  let lines = '';
  const flush = (): void => {
    if (lines !== '') output.write(lines);
    lines = '';
  };
  // This must run before pino's own exit listener, which flushes `output`.
  process.prependListener('exit', flush);
  return {
    write(line) {
      if (lines === '') setImmediate(flush);
      lines += line;
    },
  };
}
