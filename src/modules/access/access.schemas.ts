import { z } from 'zod';
import { listOf, time } from '../../api/fields.js';
import { timeBound } from '../../api/filter-fields.js';
import { PRINCIPAL_KINDS, ROLES } from '../../domain/access/principal.js';
import { ENVIRONMENT_KEY_PREFIX } from '../../domain/access/stored-key.js';

const role = z.enum(ROLES, `must be one of ${ROLES.join(', ')}`);

export const keySchema = z.object({ scope: role }).meta({ id: 'Key' });
export type KeyView = z.infer<typeof keySchema>;

export const callerSchema = z.object({ kind: z.enum(PRINCIPAL_KINDS), name: z.string(), role }).meta({ id: 'Caller' });
export type CallerView = z.infer<typeof callerSchema>;

export const newKeySchema = z.strictObject({
  name: z
    .string()
    .trim()
    .min(1, 'is empty; name the person or the program that will use the key')
    .max(100, 'is over the limit of 100 characters')
    .regex(/^[^\p{Cc}\p{Cf}]*$/u, 'has a control character or an invisible one')
    .refine(
      (name) => !name.toUpperCase().startsWith(ENVIRONMENT_KEY_PREFIX),
      `must not start with ${ENVIRONMENT_KEY_PREFIX}, as the names of the environment's keys do`,
    )
    .describe('The audit log shows it as the actor. A key may share it with the key that it replaces'),
  role,
  expiresAt: timeBound
    .refine((at) => at > Date.now(), 'must be in the future')
    .nullish()
    .transform((at) => at ?? undefined)
    .describe('RFC 3339, epoch seconds or milliseconds, or a date in UTC. Left out, the key does not expire'),
});

export const newKeyHeaders = z.object({
  'idempotency-key': z.string().min(1).max(200).optional().describe('A repeat with the same value makes no second key'),
});

export const keyParams = z.object({ id: z.string() });

const storedKeyFields = {
  id: z.string(),
  name: z.string(),
  role,
  createdAt: time,
  createdBy: z.string(),
  expiresAt: time.nullable(),
  lastUsedAt: time.nullable().describe('It may be a minute behind'),
};
const storedKeySchema = z.object(storedKeyFields).meta({ id: 'StoredKey' });
export type StoredKeyView = z.infer<typeof storedKeySchema>;

export const keyListSchema = listOf(storedKeySchema);
export type KeyList = z.infer<typeof keyListSchema>;

export const createdKeySchema = z
  .object({ ...storedKeyFields, key: z.string().describe('It is shown this once') })
  .meta({ id: 'CreatedKey' });
export type CreatedKey = z.infer<typeof createdKeySchema>;

/** Why single sign-on sent a browser back without a session. The console has a message for each. */
export type SignInFailure = 'no_role' | 'denied' | 'expired' | 'provider' | 'storage';
