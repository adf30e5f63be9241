import { z } from 'zod';
import { outcomeSchema } from '../../src/domain/callback/outcome.js';
import { healthEventSchema } from '../../src/domain/destination/health-event.js';
import { commandSchema, requestSchema } from '../../src/contract/request-schema.js';
import { configSchema } from '../../src/config/config-file.js';

// Draft 7 is the one that AsyncAPI, schema registries and editors all read.
function jsonSchema(title: string, schema: z.ZodType, rules: object = {}) {
  const { $schema, ...rest } = z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override({ jsonSchema: part }) {
      if (part.maximum === Number.MAX_SAFE_INTEGER) part.minimum = part.maximum = undefined;
      if (part.format === 'date-time') part.pattern = undefined;
    },
  });
  return { $schema, title, ...rest, ...rules };
}

const given = (...required: string[]) => ({ required });

export const JSON_SCHEMAS = {
  request: jsonSchema('CallbackRequest', requestSchema, {
    oneOf: [given('url'), given('endpoint')],
    not: { anyOf: [given('action'), given('body', 'bodyBase64'), given('body', 'form'), given('bodyBase64', 'form')] },
  }),
  command: jsonSchema('CallbackCommand', commandSchema, {
    if: { properties: { action: { const: 'reschedule' } } },
    // oxlint-disable-next-line no-thenable -- JSON Schema's keyword
    then: { anyOf: [given('deliverAt'), given('delay')] },
  }),
  outcome: jsonSchema('CallbackOutcome', outcomeSchema),
  health: jsonSchema('CallbackHealthEvent', healthEventSchema),
  config: jsonSchema('callbackd.yaml', configSchema),
};
