import { z } from 'zod';
import * as value from './setting-values.js';

/**
 * Every setting, under its variable's name in camelCase. `docs/settings.md` is generated from this schema. A `secret`
 * can also be given as a path, in a variable with `_FILE` added, and is never shown in a message. `unset` says what
 * happens without a setting that has no default. `section` starts one of the page's tables.
 */
export const settingsSchema = z.object({
  kafkaBrokers: value
    .listOf(value.broker)
    .refine((brokers) => brokers.length > 0, 'write at least one host:port')
    .prefault('localhost:9092')
    .meta({ section: 'Kafka', description: 'Brokers to start from, as `host:port`, comma-separated' }),
  kafkaTls: value.flag.prefault('false').meta({
    description:
      'Connect to Kafka over TLS. Left out, it is on when a CA or a certificate is given, a broker starts with `SSL://` or `SASL_SSL://`, or the mechanism is `aws-msk-iam`',
  }),
  kafkaTlsCa: value.pem
    .optional()
    .meta({ description: "The CA of the brokers' certificates, in PEM", unset: "Node's own CAs", secret: true }),
  kafkaTlsCert: value.pem.optional().meta({ description: 'A client certificate, in PEM', secret: true }),
  kafkaTlsKey: value.pem.optional().meta({ description: "That certificate's private key, in PEM", secret: true }),
  kafkaSaslMechanism: value
    .oneOf('plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer', 'aws-msk-iam')
    .optional()
    .meta({ description: '`plain`, `scram-sha-256`, `scram-sha-512`, `oauthbearer` or `aws-msk-iam`' }),
  kafkaSaslUsername: z
    .string()
    .optional()
    .meta({ description: "The SASL user, or the OAuth client's id", secret: true }),
  kafkaSaslPassword: z
    .string()
    .optional()
    .meta({ description: "That user's password, or the client's secret", secret: true }),
  kafkaOauthTokenUrl: value.tokenUrl
    .optional()
    .meta({ description: "For `oauthbearer`: the provider's token endpoint" }),
  kafkaOauthScope: z.string().optional().meta({ description: 'The scope to ask it for' }),
  kafkaOauthTokenFile: z.string().optional().meta({
    description: 'In place of client credentials: a file with a token that something else keeps fresh',
  }),
  kafkaOauthExtensions: value.saslExtensions
    .optional()
    .meta({ description: 'SASL extensions, as `name=value`, comma-separated' }),
  topicPrefix: z
    .string()
    .regex(/^[\w.-]{0,199}[\w-]$/, 'write up to 200 letters, digits, dots, dashes and underscores, with no dot last')
    .prefault('callback')
    .meta({ description: 'Starts the name of every topic and consumer group' }),
  createTopics: value.flag.prefault('true').meta({ description: 'Create missing topics at start' }),
  partitions: value.partitions
    .prefault('6')
    .meta({ description: 'The partitions of each topic that callbackd creates' }),

  schemaRegistryUrl: value.httpUrl('http://registry:8081').optional().meta({
    section: 'Schema registry',
    description:
      'A Confluent-compatible registry, for Avro, Protobuf and JSON Schema. A user and password in it become Basic authentication',
    unset: 'JSON only',
    secret: true,
  }),
  schemaRegistryToken: value.bearerToken
    .optional()
    .meta({ description: 'A bearer token that does not change', secret: true }),
  schemaRegistryOauthTokenFile: z.string().optional().meta({
    description: 'A file with a bearer token that something else keeps fresh',
  }),
  schemaRegistryOauthTokenUrl: value.tokenUrl
    .optional()
    .meta({ description: 'A token endpoint, for client credentials' }),
  schemaRegistryOauthClientId: z.string().optional().meta({ description: "The OAuth client's id", secret: true }),
  schemaRegistryOauthClientSecret: z.string().optional().meta({ description: "That client's secret", secret: true }),
  schemaRegistryOauthScope: z.string().optional().meta({ description: 'The scope to ask for' }),
  schemaRegistryHeaders: value.httpHeaders.optional().meta({
    description: 'Headers for every call to the registry, as `name=value`, comma-separated',
    secret: true,
  }),
  schemaRegistryTlsCa: value.pem
    .optional()
    .meta({ description: "The CA of the registry's certificate, in PEM", unset: "Node's own CAs", secret: true }),
  schemaRegistryTlsCert: value.pem.optional().meta({ description: 'A client certificate, in PEM', secret: true }),
  schemaRegistryTlsKey: value.pem
    .optional()
    .meta({ description: "That certificate's private key, in PEM", secret: true }),
  registerSchemas: value.flag.prefault('true').meta({
    description: 'Register the schema of Avro outcomes. If `false`, register `schemas/outcome.avsc` yourself',
  }),
  outcomeFormat: value
    .oneOf('json', 'avro')
    .prefault('json')
    .meta({ description: '`json`, or `avro`, which needs the registry' }),

  mongodbUrl: value.mongodbUrl
    .prefault('mongodb://localhost:27017/callbackd')
    .meta({ section: 'Storage', description: "MongoDB's connection string. It must name the database", secret: true }),
  retention: value.duration.prefault('30d').meta({
    description:
      'How long a callback is kept after it ends; an open one is always kept. Keep it above the retention of `callback.requested`, or an offset reset sends again',
  }),
  auditRetention: value.duration
    .prefault('400d')
    .meta({ description: 'How long an entry of the audit log is kept. A change applies to new entries' }),
  encryptionKey: value
    .listOf(value.encryptionKey)
    .prefault('')
    .meta({
      description: `Encrypts the secrets in MongoDB: 32 bytes in base64, as from \`${value.ENCRYPTION_KEY_COMMAND}\`. Older keys follow after commas`,
      unset: 'none; `serve` requires it',
      secret: true,
    }),

  host: value.host
    .prefault('127.0.0.1')
    .meta({ section: 'API and console', description: 'The address that the API and the console listen on' }),
  port: value.port.prefault('8080').meta({ description: 'Their port; 0 takes a free one' }),
  url: value
    .httpUrl('http://callbackd:8080')
    .optional()
    .meta({ description: 'Where the command line finds the API', unset: 'from `HOST` and `PORT`' }),
  apiKey: value.listOf(value.apiKey).prefault('').meta({
    description: 'Keys that may do everything, comma-separated. Stored keys work beside them',
    secret: true,
  }),
  apiKeyOperate: value.listOf(value.apiKey).prefault('').meta({
    description: "Keys that may do all but change tenants' settings or erase. They may pause",
    secret: true,
  }),
  apiKeyRead: value.listOf(value.apiKey).prefault('').meta({ description: 'Keys that may only read', secret: true }),

  publicUrl: value.publicUrl.optional().meta({
    section: 'Signing in to the console',
    description: 'Where browsers reach the console. It may have a path',
    unset: 'the root of any host',
  }),
  oidcIssuer: value.issuer.optional().meta({
    description: "An OpenID Connect provider's issuer. It needs `PUBLIC_URL`, `OIDC_CLIENT_ID` and `OIDC_ROLES`",
    unset: 'no single sign-on',
  }),
  oidcClientId: z.string().optional().meta({ description: "The console's client id there" }),
  oidcClientSecret: z
    .string()
    .optional()
    .meta({ description: "That client's secret", unset: 'a public client', secret: true }),
  oidcRoles: value.listOf(value.groupRole).optional().meta({
    description:
      'The role that each group gives, such as `payments-ops=admin,support=operate`. A person with none is refused',
  }),
  oidcRolesClaim: z
    .string()
    .prefault('groups')
    .meta({ description: "The claim that has a person's groups, or a path such as `realm_access.roles`" }),
  oidcScopes: value.words.optional().meta({
    description: 'The scopes to ask for besides `openid`',
    unset: "`profile`, `email` and the claim's name, if the provider lists them",
  }),
  sessionIdle: value.duration
    .prefault('1h')
    .meta({ description: 'A session ends when its user has done nothing for this long' }),
  sessionLifetime: value.duration.prefault('12h').meta({ description: 'A session ends this long after it started' }),

  portalUrl: value
    .httpUrl('https://callbacks.pay.example')
    .refine((url) => !/[?#@]/.test(url), 'write a host and perhaps a path, with no user, query or fragment')
    .transform((url) => url.replace(/(?<!\/)(?:\/portal)?\/*$/, ''))
    .optional()
    .meta({
      section: "The merchants' portal",
      description: "Where merchants reach the portal. A session's link adds `/portal/` to it",
      unset: '`PUBLIC_URL`, else where the API is reached',
    }),

  allowNetworks: value.listOf(value.network).prefault('').meta({
    section: 'Outgoing calls',
    description: 'Networks that may be called besides public addresses, as CIDRs, comma-separated',
    unset: 'only public addresses',
  }),
  proxyUrl: value
    .httpUrl('http://proxy:3128')
    .optional()
    .meta({ description: 'An HTTP proxy for every callback', secret: true }),

  failingAfter: value.duration.prefault('15m').meta({
    section: 'Failing receivers',
    description: 'How long a destination must fail before `destination.failing` is published on `callback.health`',
  }),
  disableAfter: value.durationOrNever.prefault('5d').meta({
    description:
      'How long an endpoint must fail before it is disabled, or `never`. Ten 410s in a row disable it in any case',
  }),

  config: z.string().optional().meta({
    section: 'Policies and logs',
    description: 'The file of named policies and sources',
    unset: '`callbackd.yaml`, if it exists',
  }),
  logLevel: value
    .oneOf('trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent')
    .prefault('info')
    .meta({ description: '`trace`, `debug`, `info`, `warn`, `error`, `fatal` or `silent`' }),
});
