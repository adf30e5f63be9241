import { z } from 'zod';
import { STAFF_ROLES } from '../domain/access/principal.js';
import { DAY, parseDuration, SECOND } from '../domain/text/duration.js';

// The kinds of value that a setting may hold. Each error message says what to write.

export const flag = z.stringbool({ error: 'write true or false' });

export function oneOf<const Word extends string>(...words: [Word, ...Word[]]) {
  return z
    .string()
    .toLowerCase()
    .pipe(z.enum(words, { error: `write one of ${words.join(', ')}` }));
}

export function listOf<Item>(item: z.ZodType<Item, string>) {
  return z
    .string()
    .transform((text) => text.split(/\s*[,\n]\s*/).filter(Boolean))
    .pipe(z.array(item));
}

const PORT_ADVICE = 'write a number from 0 to 65535';
export const port = z.string().regex(/^\d+$/, PORT_ADVICE).transform(Number).pipe(z.number().max(65535, PORT_ADVICE));

export const host = z
  .string()
  .overwrite((text) => text.replace(/^\[(.*)\]$/, '$1'))
  .pipe(z.union([z.ipv6(), z.string().regex(/^[\w.-]+$/)], 'write an address with no port, such as 0.0.0.0'));

export const broker = z
  .string()
  // Kafka's own tools accept a listener's name before the address, so people copy it here.
  .overwrite((text) => text.replace(/^(?:SASL_)?(?:PLAINTEXT|SSL):\/\//i, ''))
  .refine(
    (text) => /^(?:[\w.-]+|\[[\da-f:.]+\]):[1-9]\d*$/i.test(text) && Number(text.split(':').at(-1)) <= 65535,
    'write host:port, with commas between several, such as kafka-1:9092,kafka-2:9092',
  )
  // kafkajs splits an address at its first colon.
  .refine((text) => !text.startsWith('['), "write a host name for an IPv6 address, which Kafka's client can't take");

export const network = z.union(
  [
    z.cidrv4(),
    z.cidrv6(),
    z.ipv4().transform((address) => `${address}/32`),
    z.ipv6().transform((address) => `${address}/128`),
  ],
  'write CIDRs, with commas between several, such as 10.0.0.0/8,fd00::/8',
);

export function httpUrl(example: string) {
  return z.url({
    protocol: /^https?$/,
    error: `write an http or https URL, such as ${example}, and percent-encode a password in it`,
  });
}

export const tokenUrl = httpUrl('https://login.example/oauth2/token').refine(
  (url) => !/^[^/]*\/\/[^/]*@/.test(url),
  "leave the user and password out, and give the client's id and secret in their own settings",
);

export const bearerToken = z
  .string()
  .overwrite((text) => text.replace(/^Bearer +/i, ''))
  .regex(/^[!-~]+$/, 'write the token alone');

/** A list of `name=value`, whose names and values must match the patterns. */
function pairs(name: RegExp, value: RegExp, example: string) {
  const advice = `write name=value, with commas between several, such as ${example}`;
  const pair = z
    .string()
    .transform((text) => /^([^\s=]+)\s*=\s*["']?([ -~]+?)["']?$/.exec(text)?.slice(1))
    .pipe(z.tuple([z.string().regex(name, advice), z.string().regex(value, advice)], advice));
  return listOf(pair).transform((list) => Object.fromEntries(list));
}

// Java's JAAS syntax puts `extension_` before each name, so people copy that here.
export const saslExtensions = z
  .string()
  .overwrite((text) => text.replaceAll(/(?<=^|[\s,])extension_/g, ''))
  .pipe(pairs(/^(?!auth$)[A-Za-z]+$/, /^\S+$/, 'logicalCluster=lkc-123,identityPoolId=pool-456'));

export const httpHeaders = pairs(/^[\w-]+$/, /./, 'target-sr-cluster=lsrc-123');

const PARTITIONS_ADVICE = 'write a whole number from 1 to 1000';
export const partitions = z
  .string()
  .regex(/^\d+$/, PARTITIONS_ADVICE)
  .transform(Number)
  .pipe(z.number().min(1, PARTITIONS_ADVICE).max(1000, PARTITIONS_ADVICE));

export const words = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));

/** The result has no slash at its end. */
export const publicUrl = httpUrl('https://ops.example/callbackd')
  .transform((text) => new URL(text).href.replace(/\/+$/, ''))
  .refine(
    (url) => /^https?:\/\/[^/@]+(?:\/[\w.~%-]+)*$/.test(url),
    'write a host and a plain path, with no user, query or fragment',
  )
  // A request's URL may come with or without the path, which is ambiguous if a route starts like it.
  .refine(
    (url) => !/^\/(?:v1|auth|assets|portal|healthz|readyz|metrics)$/.test(new URL(url).pathname),
    "choose a path that is not one of the service's own",
  );

export const issuer = httpUrl('https://id.example/realms/staff')
  .transform((text) => text.replace(/\/\.well-known\/openid-configuration$/, ''))
  .refine(
    (url) => /^(?:https:|http:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?(?:\/|$))/i.test(url),
    'use https, unless the provider is on this machine',
  );

const GROUP_ROLE_ADVICE = `write group=role, with commas between several, such as payments-ops=admin,support=read. The roles are ${STAFF_ROLES.join(', ')}`;
export const groupRole = z
  .string()
  .transform((text) => /^(.+?)\s*=\s*(\w+)$/.exec(text) ?? [])
  .transform(([, group, role]) => ({ group, role: role?.toLowerCase() }))
  .pipe(z.object({ group: z.string(GROUP_ROLE_ADVICE), role: z.enum(STAFF_ROLES, GROUP_ROLE_ADVICE) }));

export const mongodbUrl = z
  .string()
  .regex(/^mongodb(?:\+srv)?:\/\/\S+$/, {
    error: 'write a connection string, such as mongodb://mongo:27017/callbackd',
    abort: true,
  })
  // With no name the driver uses the database `test`, which other programs share and people drop.
  .regex(
    /^[^/]+\/\/[^/?]+\/[^?]|[?&]dbName=[^&]/,
    'name the database after the hosts, as in mongodb://mongo:27017/callbackd?replicaSet=rs0. ' +
      'If callbackd has already run with this URL, its data is in the database "test", so write /test. ' +
      'A user is looked up in the named database, so add authSource=admin for one who signed in without a name',
  );

export const pem = z
  .string()
  .overwrite((text) => text.replaceAll('\\n', '\n'))
  .regex(
    /-----BEGIN .+-----[^]+-----END .+-----/,
    'write the PEM text itself, or give its path in the same variable with _FILE added',
  );

export const apiKey = z
  .string()
  .regex(/^[!-~]+$/, 'write keys of printable ASCII with no spaces, and commas between several');

export const ENCRYPTION_KEY_COMMAND = 'openssl rand -base64 32';
export const encryptionKey = z
  .string()
  .regex(/^[\w+/-]{43}=?$/, `write 32 bytes in base64, as from: ${ENCRYPTION_KEY_COMMAND}`)
  .transform((text): Buffer => Buffer.from(text, 'base64'));

const DURATION_ADVICE = 'write a duration with its unit, from 1s to 36500d, such as 30d';
export const duration = z
  .string()
  .transform(parseDuration)
  .pipe(
    z
      .number(DURATION_ADVICE)
      .min(SECOND, DURATION_ADVICE)
      .max(36_500 * DAY, DURATION_ADVICE),
  );

/** `never` is an infinite duration. */
export const durationOrNever = z
  .string()
  .transform((text) => (/^never$/i.test(text.trim()) ? Infinity : (duration.safeParse(text).data ?? NaN)))
  .refine((ms) => !Number.isNaN(ms), `${DURATION_ADVICE}, or never`);
