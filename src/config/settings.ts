import type { z } from 'zod';
import { maskUrl } from '../domain/secrets/mask.js';
import { closestName } from '../domain/text/spelling.js';
import { type Environment, environment, FILE_SUFFIX, PREFIX } from './environment.js';
import { ENCRYPTION_KEY_COMMAND } from './setting-values.js';
import { SettingsError } from './settings-error.js';
import { settingsSchema } from './settings-schema.js';
import { signInProblems } from './sign-in-settings.js';
import { readTextFile } from './text-file.js';

export { environment };

type Parsed = z.output<typeof settingsSchema>;
type Key = keyof Parsed;
type Written = Partial<Record<Key, string>>;

export interface Settings extends Parsed {
  url: string;
  /** A sentence for each `CALLBACKD_` variable that is not a setting. */
  warnings: string[];
}

const KEYS = Object.keys(settingsSchema.shape) as Key[];
const isSecret = (key: Key): boolean => settingsSchema.shape[key].meta()?.secret === true;
const VARIABLES = KEYS.flatMap((key) => [variableOf(key), ...(isSecret(key) ? [variableOf(key) + FILE_SUFFIX] : [])]);

/** Matches the variables that Kubernetes sets in every pod beside a Service named `callbackd` or `callbackd-…`. */
const SERVICE_LINK = /_SERVICE_(?:HOST|PORT)|_PORT_\d+_(?:TCP|UDP)|_PORT=(?:tcp|udp):\/\//;

const NEEDS: [given: Key, needed: Key][] = [
  ['oidcIssuer', 'publicUrl'],
  ['oidcIssuer', 'oidcClientId'],
  ['oidcIssuer', 'oidcRoles'],
  ['oidcClientId', 'oidcIssuer'],
  ['oidcRoles', 'oidcIssuer'],
  ['kafkaTlsCert', 'kafkaTlsKey'],
  ['kafkaTlsKey', 'kafkaTlsCert'],
  ['kafkaSaslUsername', 'kafkaSaslMechanism'],
];

const NO_ENCRYPTION_KEY =
  `${variableOf('encryptionKey')} is not set, and secrets are stored only encrypted; make a key with ` +
  `\`${ENCRYPTION_KEY_COMMAND}\`, give the same one to every instance, and back it up`;

export function variableOf(key: string): string {
  return PREFIX + key.replaceAll(/[A-Z]/g, '_$&').toUpperCase();
}

/**
 * Throws a `SettingsError` that lists every problem. `.env` is read only if `env` is left out. `toServe` also requires
 * the settings that the service needs and an operator's commands do not.
 */
export function loadSettings(env: Environment = environment(), { toServe = false } = {}): Settings {
  const variables = ourVariables(env);
  const written: Written = Object.fromEntries(KEYS.map((key) => [key, writtenFor(key, variables)]));
  if (written.kafkaTlsCa ?? written.kafkaTlsCert ?? /SSL:\/\//i.test(written.kafkaBrokers ?? ''))
    written.kafkaTls ??= 'true';
  if (written.kafkaSaslMechanism?.toLowerCase() === 'aws-msk-iam') written.kafkaTls ??= 'true';

  const { data, error } = settingsSchema.safeParse(written);
  const unknown = [...variables.keys()].filter((name) => !VARIABLES.includes(name));
  const problems = [
    ...new Set(error?.issues.map(({ path, message }) => invalidValue(path[0] as Key, written, message))),
    ...missingSettings(written),
    ...signInProblems(written, variableOf),
    ...(toServe && !/[^\s,]/.test(written.encryptionKey ?? '') ? [NO_ENCRYPTION_KEY] : []),
    ...unknown.flatMap((name) =>
      closestVariable(name) ? [`${name} is not a setting; write ${closestVariable(name)}`] : [],
    ),
  ];
  if (!data || problems.length > 0) throw new SettingsError(problems);

  const warnings = unknown.map((name) => `${name} is not a setting, and is ignored`);
  return { ...data, url: data.url?.replace(/\/+$/, '') ?? ownUrl(data), warnings };
}

/** An empty variable counts as unset, because that is how Compose and Helm write an unset one. */
function ourVariables(env: Environment): Map<string, string> {
  const ours = Object.entries(env).map(([name, text = '']) => [name, text.trim()] as const);
  return new Map(
    ours.filter(
      ([name, text]) => name.toUpperCase().startsWith(PREFIX) && text && !SERVICE_LINK.test(`${name}=${text}`),
    ),
  );
}

function writtenFor(key: Key, variables: Map<string, string>): string | undefined {
  const name = variableOf(key);
  const fileVariable = name + FILE_SUFFIX;
  const path = isSecret(key) ? variables.get(fileVariable) : undefined;
  if (path === undefined) return variables.get(name);
  if (variables.has(name)) throw new SettingsError([`${name} and ${fileVariable} are both set; keep one`]);
  // The path is not shown, because it may be the secret itself, put in the `_FILE` variable by mistake.
  const text = readTextFile(path, `The file in ${fileVariable}`).trim();
  if (text === '')
    throw new SettingsError([`The file in ${fileVariable} is empty; put the value in it, or unset ${fileVariable}`]);
  return text;
}

function invalidValue(key: Key, written: Written, advice: string): string {
  const shown = isSecret(key) ? '' : ` ${JSON.stringify(maskUrl(written[key] ?? ''))}`;
  return `${variableOf(key)}${shown} is not valid; ${advice}`;
}

function missingSettings(written: Written): string[] {
  const needs = [...NEEDS];
  if (written.outcomeFormat?.toLowerCase() === 'avro') needs.push(['outcomeFormat', 'schemaRegistryUrl']);
  return needs
    .filter(([given, needed]) => written[given] !== undefined && written[needed] === undefined)
    .map(([given, needed]) => `${variableOf(given)} needs ${variableOf(needed)}; set that too`);
}

function closestVariable(name: string): string | undefined {
  const withoutPrefix = (variable: string): string => variable.slice(PREFIX.length);
  const meant = closestName(withoutPrefix(name), VARIABLES.map(withoutPrefix));
  return meant && PREFIX + meant;
}

function ownUrl({ host, port }: Parsed): string {
  const address = host === '0.0.0.0' ? '127.0.0.1' : host === '::' ? '::1' : host;
  return `http://${address.includes(':') ? `[${address}]` : address}:${port}`;
}
