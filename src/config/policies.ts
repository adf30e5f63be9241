import { type Document, isScalar, visit } from 'yaml';
import { z } from 'zod';
import { closedObject } from '../contract/fields/object.js';
import * as field from '../contract/fields/policy.js';
import { text } from '../contract/fields/text.js';
import { MAX_NAME_LENGTH } from '../domain/callback/limits.js';
import type { Policies, Policy } from '../domain/policy/policy.js';
import { definePolicy, PRESETS } from '../domain/policy/presets.js';
import { quote } from '../domain/text/quote.js';
import { normalizeName } from '../domain/text/spelling.js';
import type { YamlFile } from './yaml-file.js';

const policySchema = closedObject(
  {
    extends: text(MAX_NAME_LENGTH).optional().describe('A preset, or a policy further up, to start from'),
    ladder: field.ladder.optional().describe('The waits between attempts'),
    maxAttempts: field.maxAttempts.optional().describe("The ladder's length + 1; beyond that the last step repeats"),
    jitter: field.share.optional().describe('The most that is added to a step, as a share of it'),
    ack: field.ack.optional().describe('What counts as received'),
    method: field.method.optional().describe('POST if left out'),
    connectTimeout: field.timeout.optional().describe('5s if left out'),
    timeout: field.timeout.optional().describe('For the whole exchange; 15s if left out'),
    giveUpOn: field.statuses.optional().describe('Statuses that end a callback as `gone`; [410] if left out'),
  },
  '{ladder: [5s, 30s]}',
);

export const policiesSchema = z.record(z.string(), policySchema, 'is not a map; write each policy under its name');

/** Returns the presets and the file's policies. */
export function resolvePolicies(written: z.output<typeof policiesSchema>, file: YamlFile): Policies {
  const policies = new Map(PRESETS);
  const offsetOf = (name: string): number => file.offsetOf(['policies', name]);
  for (const [name, given] of Object.entries(written).sort(([a], [b]) => offsetOf(a) - offsetOf(b))) {
    const policy = resolve(name, given, policies);
    if (typeof policy === 'string') throw file.faultAt(['policies', name], policy);
    policies.set(name, policy);
  }
  return policies;
}

/** Without this, YAML would read `equals: 0000` as the number 0, and `equals: True` as `true`. */
export function keepWordsAsWritten(document: Document): void {
  visit(document, {
    Pair(_, { key, value }) {
      if (isScalar(key) && normalizeName(String(key.value)) === 'equals' && isScalar(value) && value.value !== null) {
        value.value = value.source;
      }
    },
  });
}

/** Returns the policy, or a text that says what is wrong with it. A policy with a preset's name extends that preset. */
function resolve(name: string, written: z.output<typeof policySchema>, known: Policies): Policy | string {
  const { extends: baseName, ...given } = written;
  const base = known.get(baseName ?? name);
  if (baseName !== undefined && !base) {
    return `extends ${quote(baseName)}, which is neither a preset nor further up; write one of ${[...known.keys()].join(', ')}`;
  }
  const ladder = given.ladder ?? base?.ladder;
  if (!ladder) return 'has no ladder; write one such as ladder: [5s, 30s, 2m], or extends: default';
  const maxAttempts = given.maxAttempts ?? (base && !given.ladder ? base.maxAttempts : ladder.length + 1);
  if (ladder.length === 0 && maxAttempts > 1) return `has ${maxAttempts} attempts and no step to wait; write a ladder`;
  return definePolicy(name, { ...base, ...given, ladder, maxAttempts });
}
