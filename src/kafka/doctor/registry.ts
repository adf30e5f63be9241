import type { Settings } from '../../config/settings.js';
import type { Finding } from '../../runtime/finding.js';
import { OutcomeSubject } from '../schema-registry/outcome-subject.js';
import { RegistryClient } from '../schema-registry/registry-client.js';
import { fullName, OUTCOME } from '../topic-plan.js';

const check = 'schema registry';

/** Checks that the registry answers and, if outcomes are in Avro, that it has their schema or would accept it. */
export async function inspectRegistry(settings: Settings): Promise<Finding> {
  const { schemaRegistryUrl, outcomeFormat, registerSchemas } = settings;
  if (!schemaRegistryUrl) return { check, status: 'ok', detail: 'none is set, so requests must be JSON' };
  const registry = new RegistryClient(settings);
  try {
    await registry.ping();
  } catch (error) {
    const fix = 'the URL is the one under which /subjects answers; docs/avro.md lists the ways to sign in';
    return { check, status: 'fail', detail: (error as Error).message, fix };
  }
  if (outcomeFormat !== 'avro') return { check, status: 'ok', detail: 'it answers' };

  try {
    const isRegistered = await new OutcomeSubject(registry, fullName(settings, OUTCOME), registerSchemas).check();
    if (isRegistered) return { check, status: 'ok', detail: 'it answers, and has the outcome schema' };
    const detail = 'it answers, but does not have the outcome schema yet';
    return {
      check,
      status: 'warn',
      detail,
      fix: 'send a callback, since the service registers it at its first outcome',
    };
  } catch (error) {
    const fix = 'delivery stops until the registry has the outcome schema, or CALLBACKD_OUTCOME_FORMAT is json';
    return { check, status: 'fail', detail: (error as Error).message, fix };
  }
}
