import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { nameOf, type Profile, type Registration } from '../domain/tenant/registration.js';
import type { Resealed, TenantStore } from '../mongo/tenants/store.js';
import { maskProfile, openProfile, secretsOf } from './secrets.js';
import type { Vault } from './vault.js';

/**
 * Re-encrypts stored secrets with the first key: those that an older key encrypted, so that the older key can be
 * dropped, and those that an earlier release did not recognise as secrets and stored in the clear.
 */
export async function reseal(store: TenantStore, vault: Vault, logger: Logger): Promise<void> {
  let moved = 0;
  let unopened = 0;
  for await (const page of store.pages()) {
    const changes: Resealed[] = [];
    for (const stored of page) {
      const profile = openProfile(stored, vault);
      if (!profile) unopened++;
      else if (!isUpToDate(stored, profile, vault)) {
        const sealed = vault.seal(JSON.stringify(profile), nameOf(stored));
        changes.push({ stored, shown: maskProfile(profile), sealed });
      }
    }
    await store.reseal(changes);
    moved += changes.length;
  }
  if (moved > 0) logger.info({ count: moved }, 'secrets moved to the first key in CALLBACKD_ENCRYPTION_KEY');
  if (unopened > 0) {
    logger.error(
      { count: unopened },
      'no key in CALLBACKD_ENCRYPTION_KEY opens the secrets of some tenants or endpoints; their callbacks wait',
    );
  }
}

function isUpToDate({ shown, sealed }: Registration, profile: Profile, vault: Vault): boolean {
  if (sealed === undefined) return secretsOf(profile).length === 0;
  return sealed.startsWith(vault.prefix) && isDeepStrictEqual(shown, maskProfile(profile));
}
