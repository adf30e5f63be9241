import { existsSync } from 'node:fs';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { messageOf } from '../contract/fields/field-error.js';
import { closedObject } from '../contract/fields/object.js';
import * as field from '../contract/fields/policy.js';
import { text } from '../contract/fields/text.js';
import { MAX_NAME_LENGTH } from '../domain/callback/limits.js';
import type { Policies, Policy } from '../domain/policy/policy.js';
import { definePolicy, PRESETS } from '../domain/policy/presets.js';
import { quote } from '../domain/text/quote.js';
import { normalizeName } from '../domain/text/spelling.js';
import { SettingsError } from './settings-error.js';
import { readTextFile } from './text-file.js';

const DEFAULT_PATH = 'callbackd.yaml';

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

export const configSchema = closedObject(
  { policies: z.record(z.string(), policySchema, 'is not a map; write each policy under its name').optional() },
  'policies: {mine: {ladder: [5s, 30s]}}',
).describe('The named policies of callbackd.yaml');

/** Returns the presets and the file's policies, or throws a `SettingsError`. The default path need not exist. */
export function loadPolicies(path?: string): Policies {
  if (path === undefined && !existsSync(DEFAULT_PATH)) return PRESETS;
  const file = path ?? DEFAULT_PATH;
  const lineCounter = new LineCounter();
  // Text that is copied from a web page may hold no-break spaces.
  const yaml = readTextFile(file).replaceAll(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  const document = parseDocument(yaml, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number, problem: string): string => `${file}:${lineCounter.linePos(offset).line}: ${problem}`;
  const [malformed] = document.errors;
  if (malformed) throw new SettingsError([at(malformed.pos[0], `this is not YAML: ${malformed.message}`)]);

  keepWordsAsWritten(document);
  let written: unknown;
  try {
    written = document.toJS() ?? {};
  } catch (error) {
    throw new SettingsError([`${file}: this is not YAML: ${(error as Error).message}`]);
  }
  const { data, error } = configSchema.safeParse(written, { reportInput: true });
  if (error) throw new SettingsError(error.issues.map((issue) => at(offsetOf(document, issue.path), messageOf(issue))));

  const policies = new Map(PRESETS);
  const inOrder = Object.entries(data.policies ?? {})
    .map(([name, given]) => ({ name, given, offset: offsetOf(document, ['policies', name]) }))
    .sort((a, b) => a.offset - b.offset);
  for (const { name, given, offset } of inOrder) {
    const policy = resolve(name, given, policies);
    if (typeof policy === 'string') throw new SettingsError([at(offset, `policies.${name} ${policy}`)]);
    policies.set(name, policy);
  }
  return policies;
}

/** Without this, YAML would read `equals: 0000` as the number 0, and `equals: True` as `true`. */
function keepWordsAsWritten(document: Document): void {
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

/** Returns where in the file the value at `path` is written, or else its nearest parent. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const isStep = ({ key }: { key: unknown }): boolean =>
      isScalar(key) && normalizeName(String(key.value)) === normalizeName(String(step));
    const pair = isMap(node) ? node.items.find(isStep) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}
