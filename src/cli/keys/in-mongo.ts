import { pino } from 'pino';
import { Problem } from '../../api/problem.js';
import { validated } from '../../api/validation.interceptor.js';
import type { Settings } from '../../config/settings.js';
import { newKeySchema } from '../../modules/access/access.schemas.js';
import { KeysService } from '../../modules/access/keys.service.js';
import { storedKeyView } from '../../modules/access/keys.views.js';
import { KeyStore } from '../../mongo/access/keys.js';
import { Mongo } from '../../mongo/mongo.js';
import { auditIn, localPrincipal } from '../audit.js';
import { CliError, EXIT } from '../cli-error.js';
import { exitCodeOf } from '../client.js';
import type { Keys } from './keys.js';

/** Works on MongoDB itself, through the service that the API uses, so the rules and the audit entries are the same. */
export function keysInMongo(settings: Settings): Keys {
  const mongo = new Mongo(settings.mongodbUrl, pino({ level: 'silent' }));
  const service = new KeysService(new KeyStore(mongo), auditIn(mongo, settings));
  const principal = localPrincipal();
  return {
    create: (fields) =>
      explained(async () => {
        const { stored, key } = await service.create(principal, validated(newKeySchema, fields));
        return { ...storedKeyView(stored), key };
      }),
    list: () => explained(async () => (await service.list()).map(storedKeyView)),
    revoke: (id) => explained(() => service.revoke(principal, id)),
  };
}

function explained<Result>(call: () => Promise<Result>): Promise<Result> {
  return call().catch((error: Error) => {
    if (error instanceof Problem) throw new CliError(error.message, exitCodeOf(error.status));
    throw new CliError(`MongoDB failed (${error.message}). Check CALLBACKD_MONGODB_URL.`, EXIT.unavailable);
  });
}
