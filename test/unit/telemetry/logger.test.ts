import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createLogger, fastInfo } from '../../../src/telemetry/logger.js';

function logging(logLevel: 'info' | 'warn') {
  const lines: string[] = [];
  return { lines, logger: createLogger({ logLevel }, { write: (line) => lines.push(line) }) };
}

it("writes an attempt's line as pino would, whatever text it holds", () => {
  const fields = fc.record({ id: fc.string({ unit: 'binary' }), host: fc.constant(undefined), round: fc.integer() });
  const property = fc.property(fields, (each) => {
    const { lines, logger } = logging('info');
    logger.info(each, 'attempt');
    fastInfo(logger, each, 'attempt');
    const [usual, quick] = lines.map((line) => line.replace(/"time":"[\dT:.-]+Z"/, ''));
    expect(quick).toBe(usual);
  });
  fc.assert(property, { seed: 1 });
});

it('writes no line for an attempt if the log level is above info', () => {
  const { lines, logger } = logging('warn');
  fastInfo(logger, { id: 'pay-1' }, 'attempt');
  expect(lines).toEqual([]);
});
