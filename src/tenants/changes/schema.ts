import { z } from 'zod';
import { url } from '../../contract/fields/http.js';
import { word } from '../../contract/fields/text.js';
import { MAX_NAME_LENGTH } from '../../domain/callback/limits.js';
import { MAX_SIGNING_SECRETS, SIGNING_SCHEMES } from '../../domain/tenant/registration.js';
import * as value from './fields.js';

const AUTH_TYPES = ['basic', 'bearer', 'oauth2'] as const;
const NOT_AN_OBJECT = 'is not an object; write one in braces';
const RATE = 'must be a number above 0; write null for no limit';
const CONCURRENCY = 'must be a whole number from 1; write null for no limit';
const MISPLACED = 'only describes the stored secrets; write a signing secret in signing.secrets';
const WRITE_ONLY = 'Write-only: shown as `***`, and kept if it is left out or written as `***`';

/** These fields are accepted and ignored, so that a reply of GET can be edited and written back. */
const ignored = z.unknown().optional().meta({ description: 'Ignored', readOnly: true });

const shared = {
  policy: value.trimmed(MAX_NAME_LENGTH).nullish().describe('For requests that name none'),
  signing: z
    .strictObject(
      {
        scheme: word(SIGNING_SCHEMES).optional(),
        secrets: value
          .list(value.listedSecret, MAX_SIGNING_SECRETS, '["whsec_…"]')
          .min(1, 'is empty; to stop signing, write "signing": null')
          .optional()
          .describe(
            `${WRITE_ONLY}. The first \`***\` stands for the first stored secret, the second for the second. \`{fingerprint}\` names a stored one`,
          ),
        serial: value.serial.nullish().describe('For `wechatpay-v3`: the `Wechatpay-Serial` of the first secret'),
        publicKeys: ignored,
        endpointId: ignored,
      },
      NOT_AN_OBJECT,
    )
    .nullish(),
  ratePerSecond: value
    .number(z.number(RATE).positive(RATE))
    .nullish()
    .describe('For all instances together, evenly spread'),
  concurrency: value
    .number(z.int(CONCURRENCY).min(1, CONCURRENCY))
    .nullish()
    .describe('Requests in flight, on each instance'),
  paused: z.boolean('must be true or false').optional().describe('Left out, it stays as it is'),
  id: ignored,
  tenant: ignored,
  // A secret that is written here by mistake must not be dropped in silence.
  secrets: z.array(z.looseObject({}, MISPLACED), MISPLACED).optional().meta({ description: 'Ignored', readOnly: true }),
  etag: ignored,
  createdAt: ignored,
  updatedAt: ignored,
};

export const tenantChangeSchema = z
  .strictObject(
    {
      ...shared,
      predecessorRemovedAt: ignored,
      allowHosts: value
        .list(value.host, 1000, '["shop.example"]')
        .nullish()
        .describe('If given, no other host is called. `*.shop.example` stands for every name below that one'),
      allowNetworks: value
        .list(value.network, 1000, '["10.0.0.0/8"]')
        .nullish()
        .describe('Added to `CALLBACKD_ALLOW_NETWORKS`, for this tenant only'),
    },
    NOT_AN_OBJECT,
  )
  .meta({ id: 'TenantChange' });

const tokenParameter = value.line().trim().nullish().describe('For `oauth2`; optional');

const authChange = z.strictObject(
  {
    type: word(AUTH_TYPES).optional(),
    username: value.username.optional().describe('For `basic`'),
    password: value.password.optional().describe(`For \`basic\`. ${WRITE_ONLY}`),
    token: value.token.optional().describe(`For \`bearer\`. ${WRITE_ONLY}`),
    tokenUrl: value.tokenUrl.optional().describe('For `oauth2`'),
    clientId: value.trimmed().optional().describe('For `oauth2`'),
    clientSecret: value.secret.optional().describe(`For \`oauth2\`. ${WRITE_ONLY}`),
    scope: tokenParameter,
    audience: tokenParameter,
    resource: tokenParameter,
  },
  NOT_AN_OBJECT,
);

const tlsChange = z.strictObject(
  {
    ca: value.pem.nullish().describe('Trusted in place of the public authorities'),
    cert: value.pem.nullish().describe('The client certificate, then any intermediate ones'),
    key: value.pem.nullish().describe(WRITE_ONLY),
  },
  NOT_AN_OBJECT,
);

export const endpointChangeSchema = z
  .strictObject(
    {
      url: url.optional().describe('Required by PUT'),
      types: value
        .list(value.type, 1000, '["payment.*"]')
        .nullish()
        .describe('What it gets of requests to `"*"`: every type if left out. `payment.*` matches by its start'),
      headers: value.headers.nullish().describe('One that is named like a credential is a secret'),
      auth: authChange.nullish(),
      tls: tlsChange.nullish(),
      disabled: ignored,
      ...shared,
    },
    NOT_AN_OBJECT,
  )
  .meta({ id: 'EndpointChange' });

/** The bodies of PUT and PATCH. `null` removes a field. */
export type TenantChange = z.input<typeof tenantChangeSchema>;
export type EndpointChange = z.input<typeof endpointChangeSchema>;
export type Change = z.output<typeof tenantChangeSchema> & z.output<typeof endpointChangeSchema>;
