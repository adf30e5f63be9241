import type { Logger } from 'pino';
import { nameOf } from '../callback/registration.js';
import type { TenantStore } from '../store/tenants/store.js';
import type { Vault } from './vault.js';

/** Encrypts with the first key what an older one had encrypted, so that the older one can be dropped. */
export async function rotate(store: TenantStore, vault: Vault, logger: Logger): Promise<void> {
  let rotated = 0;
  let unopened = 0;
  for await (const page of store.sealedWithout(vault.prefix)) {
    const changes = page.flatMap(({ sealed: from, ...addressee }) => {
      const owner = nameOf(addressee);
      const text = vault.open(from, owner);
      const to = text && vault.seal(text, owner);
      return to ? [{ addressee, from, to }] : [];
    });
    await store.reseal(changes);
    rotated += changes.length;
    unopened += page.length - changes.length;
  }
  if (rotated > 0) logger.info({ count: rotated }, 'secrets moved to the first key in CALLBACKD_ENCRYPTION_KEY');
  if (unopened > 0) {
    logger.error(
      { count: unopened },
      'no key in CALLBACKD_ENCRYPTION_KEY opens the secrets of some tenants or endpoints; their callbacks wait',
    );
  }
}
