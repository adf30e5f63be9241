import type { CreatedKey, KeyList, StoredKeyView } from '../../modules/access/access.schemas.js';
import { Client } from '../client.js';
import { operatorSettings } from '../settings.js';

/** The stored keys, as the command line reaches them. */
export interface Keys {
  create(fields: { name: string; role: string; expiresAt?: string }): Promise<CreatedKey>;
  list(): Promise<StoredKeyView[]>;
  revoke(id: string): Promise<unknown>;
}

/** Uses the API, unless there is no key to call it with and the settings name a MongoDB. */
export async function openKeys(): Promise<Keys> {
  const settings = await operatorSettings();
  const { environment } = await import('../../config/settings.js');
  const { CALLBACKD_MONGODB_URL: url, CALLBACKD_MONGODB_URL_FILE: file } = environment();
  const hasKey = [settings.apiKey, settings.apiKeyOperate, settings.apiKeyRead].flat().length > 0;
  if (!hasKey && (url || file)) {
    const { keysInMongo } = await import('./in-mongo.js');
    return keysInMongo(settings);
  }
  const client = await Client.open();
  return {
    create: async (body) => (await client.call<CreatedKey>('POST', 'keys', { body })).reply,
    list: async () => (await client.get<KeyList>('keys')).items,
    revoke: (id) => client.call('DELETE', `keys/${encodeURIComponent(id)}`),
  };
}
